"""Shares a walk among worker processes, once it has proved long enough to repay their start.

Workers are fresh interpreters that talk through pipes. A `ProcessPoolExecutor` would be plainer, but forking is unsafe
beside a watch's threads, and its other ways of starting run the caller's main script again. So a script that calls
`fsmap.build` would break once its site had grown large enough for workers.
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

ALONE_SECONDS = 0.2
WORKER_ARGUMENT = "--be-a-worker"  # for the self-contained program, which has no interpreter to start but itself
_SHORT_WALK_SECONDS = 1  # Workers take so long to start that they would slow a shorter walk down.
_MOST_JOBS_AT_ONCE = 1000
_WORKER = """
import gc, sys
gc.set_threshold(50_000)
sys.path[:] = sys.argv[1:]
from fsmap.scan.pool import serve
serve()
"""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def walk(walker: Walker, first: Job, store: Store, processes: int, expected: int | None) -> Iterator[WalkResult]:
    """Yield the results of the walk, slice by slice.

    `expected` is about how many files there are, if an earlier walk has told.
    """
    pending = [first]
    can_share = processes > 1 and sys.executable and (store.path or store.was_empty)
    started, seen = time.monotonic(), 0
    while pending and not (can_share and is_worth_sharing(time.monotonic() - started, seen, expected)):
        yield (found := walker.work(pending, store.reader))
        seen += found.files_seen
    if pending:
        yield from _walk_together(walker, pending, store, processes)


def is_worth_sharing(seconds: float, seen: int, expected: int | None) -> bool:
    """Whether a walk that has seen this many files in these seconds should start workers."""
    if expected and seen:
        return seconds > ALONE_SECONDS and seconds * max(expected, seen) / seen > _SHORT_WALK_SECONDS
    return seconds > ALONE_SECONDS


def _walk_together(walker: Walker, pending: list[Job], store: Store, processes: int) -> Iterator[WalkResult]:
    with ThreadPoolExecutor(processes) as threads, ExitStack() as stack:
        setup = pickle.dumps((walker, None if store.was_empty else store.path, store.reader.earlier))
        with _ctrl_c_postponed():  # or it could come after a worker has started, and before the stack knows of it
            workers = [stack.enter_context(_Worker()) for _ in range(processes)]
        busy: dict[Future[WalkResult], _Worker] = {threads.submit(worker.ask, setup): worker for worker in workers}
        yield from _work_while_waiting(walker, pending, store, busy)
        idle = []
        while busy:
            done = wait(busy, return_when=FIRST_COMPLETED).done
            idle += [busy.pop(future) for future in done]
            results = [future.result() for future in done]
            pending += [job for found in results for job in found.jobs]
            while pending and idle:
                share = min(len(pending) // (processes + 1) + 1, _MOST_JOBS_AT_ONCE)
                worker = idle.pop()
                busy[threads.submit(worker.ask, pickle.dumps(pending[-share:]))] = worker
                del pending[-share:]
            yield from results


@contextmanager
def _ctrl_c_postponed() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield  # Python raises nothing here
        return
    heard = []
    signal.signal(signal.SIGINT, lambda *arguments: heard.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            handler(*heard[0])


def _work_while_waiting(
    walker: Walker, pending: list[Job], store: Store, starting: Iterable[Future[WalkResult]]
) -> Iterator[WalkResult]:
    while pending and not any(future.done() for future in starting):
        yield walker.work(pending, store.reader)


class _Worker:
    def __enter__(self) -> "_Worker":
        # In a session of its own it does not hear Ctrl-C. It ends when it is killed or its input closes.
        arguments = [WORKER_ARGUMENT] if getattr(sys, "frozen", False) else ["-P", "-c", _WORKER, *sys.path]
        command = [sys.executable, *arguments]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)

    def ask(self, message: bytes) -> WalkResult:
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
    """Be a worker: take a walker from stdin, and then answer each list of jobs with its result."""
    questions, answers = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        setup: tuple[Walker, Path | None, EarlierCache | None] = pickle.load(questions)
        walker, path, earlier = setup
        stored = None
        jobs: list[Job] = []
        while True:
            answer: WalkResult | Exception
            try:
                stored = stored or StoreReader.of_file(path, earlier)
                answer = walker.work(jobs, stored)
            except Exception as error:
                answer = error
            pickle.dump(answer, answers)
            answers.flush()
            jobs = pickle.load(questions)
    os._exit(0)  # with the parent gone, there is no one to flush to
