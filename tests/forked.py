"""Runs the fsmap command in a fork of a process that has already imported it, since imports are most of a small run.

A fork cannot show a fault in the order of imports. So FRESH_PROCESSES=1 turns this off, and `.ci/run` uses both ways.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from importlib import import_module
from pathlib import Path

_SECONDS_ALLOWED = 120
_READ_AT_START = ("PYTHON", "LC_", "LANG", "FSMAP_NO_SHORTCUTS")


def can_run(environment):
    """Whether a fork would behave as a fresh process with these variables does."""
    if sys.platform != "linux" or os.environ.get("FRESH_PROCESSES"):
        return False
    return threading.current_thread() is threading.main_thread() and _read_at_start(environment) == _AT_START


def run(arguments, environment, cwd="."):
    with tempfile.TemporaryDirectory() as folder:
        server = _server()
        request = json.dumps([arguments, environment, os.path.abspath(cwd), folder])
        print(request, file=server.stdin, flush=True)
        code = int(server.stdout.readline())
        assert code != -signal.SIGALRM, f"fsmap {arguments} did not end"
        stdout, stderr = (Path(folder, name).read_text(encoding="utf-8") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(arguments, code, stdout, stderr)


def _read_at_start(environment):
    return {name: text for name, text in environment.items() if name.startswith(_READ_AT_START)}


_AT_START = _read_at_start({**os.environ, "PYTHONUTF8": "1"})


@cache
def _server():
    others = {name: text for name, text in os.environ.items() if not name.startswith(_READ_AT_START)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], env=others | _AT_START, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    """Answers each line of stdin, which describes a command, with that command's exit code."""
    for module in pkgutil.walk_packages(import_module("fsmap").__path__, "fsmap."):
        if module.name not in ("fsmap.__main__", "fsmap.scan.windows"):
            import_module(module.name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _be_the_command(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _be_the_command(arguments, environment, cwd, folder):
    signal.alarm(_SECONDS_ALLOWED)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(cwd)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(os.open(Path(folder, name), os.O_RDWR | os.O_CREAT), number)
    sys.argv[:] = ["fsmap", *arguments]
    import_module("fsmap.commands.app").main()
    sys.exit()


if __name__ == "__main__":
    _serve()
