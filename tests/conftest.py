import os
import signal
import threading
from http.server import ThreadingHTTPServer

import hypothesis
import pytest

from fsmap.scan import pool
from fsmap.scan.cache import Cache
from tests.support import IS_WINE, Site

pytest_plugins = ["tests.watching"]

# Every run tries the same examples, so that a failure repeats. HYPOTHESIS_PROFILE=explore tries others.
_CALM = {"deadline": None, "database": None, "suppress_health_check": list(hypothesis.HealthCheck)}
hypothesis.settings.register_profile("seeded", derandomize=True, **_CALM)
hypothesis.settings.register_profile("explore", derandomize=False, max_examples=2000, **_CALM)
hypothesis.settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A shell's background job ignores it, as would each program that a test interrupts. `main` changes it too."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the settings, caches, proxies or git set-up of whoever runs it."""
    for name in list(os.environ):
        if name == "FSMAP_NO_SHORTCUTS":
            continue
        if name.startswith(("FSMAP_", "GIT_", "GITHUB_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in (
        "CI",
        "VERCEL",
        "NETLIFY",
        "CF_PAGES",
        "WORKERS_CI",
        "GITLAB_CI",
        "TF_BUILD",
        "SOURCE_DATE_EPOCH",
        "NOTIFY_SOCKET",
        "NO_COLOR",
        "FORCE_COLOR",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home/cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "home/state"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "home/state"))  # both of those, on Windows
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def trusted_cache(request, monkeypatch):
    """A fault in the cache's logic only costs a rescan, so no result would show it. Hence this."""
    faults, abandon = [], Cache.abandon
    monkeypatch.setattr(Cache, "abandon", lambda cache, fault: faults.append(fault) or abandon(cache, fault))
    yield
    assert not faults or request.node.get_closest_marker("damages_cache"), f"the cache was abandoned: {faults!r}"


@pytest.fixture(autouse=True)
def checked_builds(request, monkeypatch):
    """The second build switches the shortcuts off for the whole process, so it cannot run beside a watch."""
    if request.node.get_closest_marker("once") or "watch" in request.fixturenames:
        monkeypatch.setattr(Site, "is_checked", False)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def shared_at_once(monkeypatch):
    """Gives every job to the workers, however small the site, and counts their answers."""
    answers, ask = [], pool._Worker.ask

    def counted(worker, message):
        answers.append(answer := ask(worker, message))
        return answer

    monkeypatch.setattr(pool, "ALONE_SECONDS", -1)
    monkeypatch.setattr(pool, "_work_while_waiting", lambda *_: iter(()))
    monkeypatch.setattr(pool._Worker, "ask", counted)
    return answers


@pytest.fixture
def serve():
    """Starts a loopback server with a handler class, and gives its address."""
    servers = []

    def start(handler):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def no_workers_for_tiny_sites(monkeypatch):
    """Wine is so slow with files that every build would start them, which makes some tests take minutes."""
    if IS_WINE:
        monkeypatch.setattr(pool, "ALONE_SECONDS", 60)
