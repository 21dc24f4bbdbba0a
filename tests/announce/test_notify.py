import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from fsmap.announce import engines
from fsmap.commands.app import main
from fsmap.system import web
from tests.announce.conftest import DROP, HANG, KEY
from tests.support import BASE, FSMAP, posix_only, run, wait_until


@pytest.fixture
def notify(engine, log, monkeypatch, capsys):
    """Return a function that runs the command in this process, where its waits can be cut short."""
    monkeypatch.setattr(engines, "PAUSES", (0, 0))

    def notify(*flags):
        monkeypatch.setattr(sys, "argv", ["fsmap", "notify", str(log.path), *engine.flags, *flags])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        assert "Traceback" not in printed.err
        assert KEY[:8] not in printed.out + printed.err
        return SimpleNamespace(code=stop.value.code, stderr=printed.err)

    return notify


@pytest.fixture
def start(engine, log):
    processes = []

    def start():
        processes.append(subprocess.Popen([*FSMAP, "notify", log.path, *engine.flags], stderr=subprocess.PIPE))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_the_request_follows_the_protocol(engine, log):
    urls = log.add("a.html", "caf%C3%A9/", "a.html")
    done = run("notify", log.path, *engine.flags)
    assert (done.returncode, done.stdout) == (0, "")
    assert "accepted 2 URLs" in done.stderr
    [request] = engine.requests
    assert request.path == "/indexnow"
    assert request.headers["Content-Type"] == "application/json; charset=utf-8"
    assert request.body == {"host": "e.test", "key": KEY, "keyLocation": f"{BASE}/{KEY}.txt", "urlList": urls[:2]}


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (200, 1, None),
        (202, 1, None),
        (204, 1, "--indexnow-endpoint"),
        (301, 1, "--indexnow-endpoint"),
        (400, 1, "malformed"),
        (403, 1, f"{BASE}/<key>.txt"),
        (422, 1, "--base-url"),
        (429, 1, "10 minutes"),
        (500, 3, "Run again later"),
        (DROP, 3, "cannot be reached"),
        (HANG, 3, "no answer"),
    ],
)
def test_every_change_is_delivered_or_stays(engine, log, notify, monkeypatch, answer, tries, message):
    urls = log.add("a", "b")
    engine.answers = [answer]
    with monkeypatch.context() as patch:
        if answer == HANG:
            patch.setattr(web, "SILENCE_SECONDS", 0.1)
        first = notify()
    wait_until(lambda: len(engine.requests) >= tries)
    assert len(engine.requests) == tries
    if message:
        assert (first.code, log.urls()) == (3, urls)
        assert message in first.stderr
        assert "Kept 2 URLs" in first.stderr
        engine.answers = [200]
        assert notify().code == 0
    else:
        assert first.code == 0
    assert (engine.accepted, log.urls()) == (urls, [])

    engine.requests.clear()
    assert (notify().code, engine.requests) == (0, [])
    assert os.listdir() == [log.path.name]


def test_a_temporary_failure_is_retried(engine, log, notify):
    urls = log.add("a")
    engine.answers = [503, DROP, 200]
    assert (notify().code, engine.accepted, log.urls()) == (0, urls, [])


@pytest.mark.parametrize(("wait", "tries"), [("0", 2), ("3600", 1), ("9" * 5000, 1), ("soon", 1)], ids=range(4))
def test_retry_after_is_obeyed_only_if_short(engine, log, notify, wait, tries):
    log.add("a")
    engine.answers, engine.headers = [429, 200], {"Retry-After": wait}
    assert (notify().code, len(engine.requests)) == (0 if tries == 2 else 3, tries)


def test_accepted_batches_leave_the_log_though_a_later_one_fails(engine, log, notify):
    urls = log.add(*map(str, range(20_001)))
    engine.answers = [200, 429]
    assert notify().code == 3
    assert (engine.accepted, log.urls()) == (urls[:10_000], urls[10_000:])
    engine.answers = [202]
    assert (notify().code, engine.accepted) == (0, urls)
    assert [len(request.body["urlList"]) for request in engine.requests] == [10_000, 10_000, 10_000, 1]


@pytest.mark.parametrize("padding", [0, 180])
def test_an_echoed_key_is_hidden(engine, log, notify, padding):
    log.add("a", f"https://other.test/{KEY}")
    engine.answers, engine.text = [403], f"Unknown {'x' * padding} {KEY} {KEY.upper()}"
    stderr = notify("--verbose").stderr
    assert "Unknown" in stderr
    assert KEY.upper()[:8] not in stderr


def test_a_redirect_does_not_carry_the_key_elsewhere(engine, log, notify):
    urls = log.add("a")
    engine.answers, engine.headers = [307, 200], {"Location": f"{engine.url}/elsewhere"}
    assert (notify().code, len(engine.requests), log.urls()) == (3, 1, urls)


def test_urls_that_the_key_does_not_cover_are_dropped(engine, log, notify):
    urls = log.add("docs/a", "http://e.test/docs/b", "shop/c", "https://other.test/docs/d", f"{BASE}.test/docs/e")
    done = notify("-u", f"{BASE}/docs", "--strict")
    assert (done.code, engine.accepted, log.urls()) == (1, urls[:2], [])
    assert all(url in done.stderr for url in urls[2:])
    assert engine.requests[0].body["keyLocation"] == f"{BASE}/docs/{KEY}.txt"


def test_damaged_lines_stay_and_are_named(engine, log, notify):
    damaged = b'[1]\n{"url": "/relative"}\n\xff\xfe\n{"url": "https://e.test/to'
    log.path.write_bytes(b'\xef\xbb\xbf{"url": "https://e.test/a"}\r\n\r\n' + damaged)
    log.add("b")
    done = notify()
    assert (done.code, engine.accepted) == (0, [f"{BASE}/a", f"{BASE}/b"])
    assert "changes.jsonl:3, changes.jsonl:4, changes.jsonl:5 and 1 more" in done.stderr
    assert log.path.read_bytes() == damaged + b"\n"


def test_a_missing_log_is_nothing_to_send(engine, notify):
    done = notify()
    assert (done.code, engine.requests, os.listdir()) == (0, [], [])
    assert "changes.jsonl does not exist" in done.stderr


def test_a_folder_is_not_a_log(log, notify):
    log.path.mkdir()
    done = notify()
    assert done.code == 2
    assert "not an ordinary file" in done.stderr


@posix_only
def test_a_linked_log_keeps_its_link_and_mode(log, notify, tmp_path):
    target = tmp_path / "real.jsonl"
    log.path.symlink_to(target)
    log.add("a")
    target.chmod(0o660)
    assert notify().code == 0
    assert (log.path.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "", 0o660)


def test_a_change_appended_during_the_request_stays(engine, log, start):
    log.add("a", "b")
    engine.answers = [HANG]
    process = start()
    wait_until(lambda: engine.requests)
    later = log.add("a", "c")  # This would wait for ever if the log were locked.
    engine.released.set()
    assert (process.wait(60), log.urls()) == (0, later)


def test_a_log_rewritten_during_the_request_loses_nothing(engine, log, start):
    log.add("a", "b")
    engine.answers = [HANG]
    process = start()
    wait_until(lambda: engine.requests)
    log.path.unlink()
    later = log.add("b", "a")
    engine.released.set()
    assert (process.wait(60), log.urls()) == (3, later)


def test_a_kill_loses_nothing(engine, log, start, notify):
    urls = log.add("a", "b")
    engine.answers = [HANG, 200]
    process = start()
    wait_until(lambda: engine.requests)
    process.kill()
    process.wait(60)
    assert log.urls() == urls
    assert (notify().code, engine.accepted, os.listdir()) == (0, urls, [log.path.name])


def test_two_at_once_take_turns(engine, log, start):
    urls = log.add("a", "b")
    engine.answers = [HANG, 200]
    first = start()
    wait_until(lambda: engine.requests)
    second = start()
    assert b"Waiting for another process" in second.stderr.readline()
    later = log.add("a")
    engine.released.set()
    assert (first.wait(60), second.wait(60), log.urls()) == (0, 0, [])
    assert [request.body["urlList"] for request in engine.requests] == [urls, later]


def test_the_proxy_variables_are_obeyed(engine, log, notify, monkeypatch):
    urls = log.add("a")
    monkeypatch.setenv("http_proxy", engine.url)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}/indexnow"
        assert notify("--indexnow-endpoint", endpoint).code == 0
    assert (engine.requests[0].path, engine.accepted) == (endpoint, urls)


def test_a_ping_needs_no_log_or_key(engine):
    flags = ["--indexnow-endpoint", engine.url, "--ping", f"{engine.url}/ping?map={{sitemap}}"]
    assert run("notify", "-u", BASE, "--name", "map", *flags).returncode == 0
    assert [request.path for request in engine.requests] == ["/ping?map=https%3A%2F%2Fe.test%2Fmap.xml"]


def test_one_refusal_does_not_stop_the_other_calls(engine, log, notify):
    log.add("a")
    engine.answers = [403, 410, 200]
    done = notify("--ping", f"{engine.url}/old?{{sitemap}}", "--ping", f"{engine.url}/new?{{sitemap}}")
    assert (done.code, len(engine.requests)) == (3, 3)
    assert "answered 410" in done.stderr
    assert "Pinged 127.0.0.1" in done.stderr


@pytest.mark.parametrize(("arguments", "fix"), [([], "--changes FILE"), (["changes.jsonl"], "--indexnow-key")])
def test_what_is_missing_is_named(engine, arguments, fix):
    done = run("notify", *arguments, "-u", BASE, "--indexnow-endpoint", engine.url)
    assert (done.returncode, engine.requests) == (2, [])
    assert fix in done.stderr


@pytest.mark.parametrize("status", [200, 202])
def test_a_key_that_is_not_verified_yet_is_reported(engine, log, status):
    engine.answers = [status]
    log.add("a.html")
    done = run("notify", log.path, *engine.flags)
    assert (done.returncode, "not verified the key" in done.stderr) == (0, status == 202)
    assert KEY not in done.stderr


def test_a_new_key_means_try_later(engine, log, notify):
    urls = log.add("a")
    engine.answers, engine.text = [403], '{"errorCode": "SiteVerificationNotCompleted"}'
    stderr = notify().stderr
    assert "Run again later" in stderr and "Build with" not in stderr and log.urls() == urls
