"""Shares a walk among worker processes, once it has taken long enough to be worth starting them.

Workers are new interpreters that communicate through pipes. A `ProcessPoolExecutor` would be simpler, but forking is
unsafe while a watch's threads run, and its other start methods run the caller's main script again. A script that calls
`fsmap.build` would then break as soon as its site grew large enough for workers.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.scan.store import EarlierCache, Store, StoreReader
from fsmap.scan.walk import Job, Walker, WalkResult

# The self-contained program has no separate interpreter, so it starts a worker by running itself with this argument.
WORKER_ARGUMENT = "--be-a-worker"
ALONE_SECONDS = 0.2  # how long every walk runs before it may start workers
_SHORT_WALK_SECONDS = 1  # Workers take so long to start that they would slow a shorter walk down.
_MOST_JOBS_AT_ONCE = 1000
_WORKER_SCRIPT = """
import gc, sys
gc.set_threshold(50_000)
sys.path[:] = sys.argv[1:]
from fsmap.scan.pool import serve
serve()
"""


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def walk(walker: Walker, first: Job, store: Store, processes: int, expected: int | None) -> Iterator[WalkResult]:
    """Walk the site, starting with the job `first`, and yield a result after each short period of work.

    `expected` is roughly how many files there are, if that is known from an earlier walk.
    """
    pending = [first]
    workers_can_see_old_batches = store.path or store.was_empty
    can_share = processes > 1 and sys.executable and workers_can_see_old_batches
    started = time.monotonic()
    seen = 0
    while pending:
        if can_share and is_worth_sharing(time.monotonic() - started, seen, expected):
            yield from _walk_with_workers(walker, pending, store, processes)
            return
        result = walker.work(pending, store.reader)
        yield result
        seen += result.files_seen


def is_worth_sharing(seconds: float, seen: int, expected: int | None) -> bool:
    """Return whether a walk that has seen this many files in this many seconds should start workers."""
    if seconds <= ALONE_SECONDS:
        return False
    if not (expected and seen):
        return True
    estimated_total_seconds = seconds * max(expected, seen) / seen
    return estimated_total_seconds > _SHORT_WALK_SECONDS


def _walk_with_workers(walker: Walker, pending: list[Job], store: Store, processes: int) -> Iterator[WalkResult]:
    """Start the workers, and hand out the pending jobs until none is left. One thread waits for each worker."""
    with ThreadPoolExecutor(processes) as threads, ExitStack() as stack:
        store_path = None if store.was_empty else store.path
        setup = pickle.dumps((walker, store_path, store.reader.earlier))
        # A Ctrl-C just after a worker starts, and before the stack has recorded it, would leave that worker running.
        with _ctrl_c_postponed():
            workers = [stack.enter_context(_Worker()) for _ in range(processes)]
        busy: dict[Future[WalkResult], _Worker] = {threads.submit(worker.ask, setup): worker for worker in workers}
        yield from _work_while_waiting(walker, pending, store, busy)
        idle = []
        while busy:
            done = wait(busy, return_when=FIRST_COMPLETED).done
            idle += [busy.pop(future) for future in done]
            results = [future.result() for future in done]
            for result in results:
                pending += result.jobs
            while pending and idle:
                share = min(len(pending) // (processes + 1) + 1, _MOST_JOBS_AT_ONCE)
                worker = idle.pop()
                busy[threads.submit(worker.ask, pickle.dumps(pending[-share:]))] = worker
                del pending[-share:]
            yield from results


@contextmanager
def _ctrl_c_postponed() -> Iterator[None]:
    """Delay the effect of Ctrl-C until the end of the block."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # Ctrl-C raises no exception in this case.
        return
    interrupts = []
    signal.signal(signal.SIGINT, lambda *arguments: interrupts.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupts:
            handler(*interrupts[0])


def _work_while_waiting(
    walker: Walker, pending: list[Job], store: Store, starting: Iterable[Future[WalkResult]]
) -> Iterator[WalkResult]:
    """Go on with the walk in this process until the first worker is ready."""
    while pending and not any(future.done() for future in starting):
        yield walker.work(pending, store.reader)


class _Worker:
    """A worker process, which runs for the length of a `with` block."""

    def __enter__(self) -> "_Worker":
        if getattr(sys, "frozen", False):
            command = [sys.executable, WORKER_ARGUMENT]
        else:
            command = [sys.executable, "-P", "-c", _WORKER_SCRIPT, *sys.path]
        # In its own process group, the worker does not get Ctrl-C. It ends when it is killed or its input closes.
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)

    def ask(self, message: bytes) -> WalkResult:
        """Send the worker a pickled message, and return its answer. If that is an exception, raise it."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            answer: WalkResult | Exception = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise FsmapError(
                "A worker died, perhaps for lack of memory. The old sitemap is kept. Run again, or use --jobs 1."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def serve() -> None:
    """Run as a worker: read a walker from stdin, and then answer each list of jobs with its result."""
    from_parent = sys.stdin.buffer
    to_parent = sys.stdout.buffer
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        setup: tuple[Walker, Path | None, EarlierCache | None] = pickle.load(from_parent)
        walker, path, earlier = setup
        stored = None
        jobs: list[Job] = []  # The first answer is empty, and tells the parent that this worker is ready.
        while True:
            answer: WalkResult | Exception
            try:
                stored = stored or StoreReader.of_file(path, earlier)
                answer = walker.work(jobs, stored)
            except Exception as error:
                answer = error
            pickle.dump(answer, to_parent)
            to_parent.flush()
            jobs = pickle.load(from_parent)
    os._exit(0)  # The parent has gone, so a normal exit would fail to flush the output.
