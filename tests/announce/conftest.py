import json
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple

import pytest

from fsmap.announce.changelog import Change, append_changes
from tests.support import BASE

KEY = "5ecret-0123456789abcdef"
HANG = "hang"
DROP = "drop"


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict | None


class Engine:
    """Plays a search engine on loopback. It gives its `answers` in turn, and the last one from then on."""

    def __init__(self):
        self.answers = [200]
        self.headers = {}
        self.text = ""
        self.requests = []
        self.accepted = []
        self.released = threading.Event()  # ends a hang, with 200

    def answer(self, request):
        status = self.answers[min(len(self.requests), len(self.answers) - 1)]
        self.requests.append(request)
        if status == HANG:
            self.released.wait(60)
            return 200
        if status in (200, 202) and request.body:
            self.accepted += request.body["urlList"]
        return status


@pytest.fixture
def engine(serve):
    engine = Engine()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status = engine.answer(Request(self.path, dict(self.headers), json.loads(body) if body else None))
            if status != DROP:
                self.send_response(status)
                for header in engine.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(engine.text.encode())

        do_POST = do_GET

        def handle(self):
            try:
                super().handle()
            except ConnectionError:
                self.close_connection = True  # the caller gave up, or was killed

        def log_message(self, *_):
            pass

    engine.url = serve(Handler)
    engine.flags = ["-u", BASE, "--indexnow-key", KEY, "--indexnow-endpoint", f"{engine.url}/indexnow"]
    yield engine
    engine.released.set()


class Log:
    def __init__(self, path):
        self.path = path

    def add(self, *names):
        urls = [name if "://" in name else f"{BASE}/{name}" for name in names]
        append_changes(self.path, (Change(url, "changed", "") for url in urls))
        return urls

    def urls(self):
        return [json.loads(line)["url"] for line in self.path.read_text().splitlines()]


@pytest.fixture
def log():
    return Log(Path("changes.jsonl"))
