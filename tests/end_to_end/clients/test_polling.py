"""A reader that polls nginx while the sitemap is replaced, again and again."""

import gzip
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from threading import Event
from xml.etree import ElementTree

import pytest

from fsmap.update.engine import Engine
from tests.support import LONG_AGO, NS, page, posix_only

pytestmark = pytest.mark.long

UPDATES = 1000
NAMES = [f"{number}.html" for number in range(16)]


def poll(base, finished):
    """The different indexes that it saw. A torn file does not parse."""
    seen = set()
    with closing(HTTPConnection(base.removeprefix("http://"), timeout=60)) as connection:

        def get(url):
            connection.request("GET", url.removeprefix(base))
            response = connection.getresponse()
            body = response.read()
            assert response.status in (200, 404)
            return body if response.status == 200 else None

        while not finished.is_set():
            seen.add(index := get("/sitemap.xml"))
            for loc in ElementTree.fromstring(index).iter(NS + "loc"):
                if (part := get(loc.text)) is None:
                    assert get("/sitemap.xml") != index, f"the index names {loc.text}, which is missing"
                else:
                    assert len(ElementTree.fromstring(gzip.decompress(part) if loc.text.endswith(".gz") else part))
    return seen


@posix_only
def test_a_reader_never_gets_a_torn_file(site, nginx, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda handle: None)  # no reader can tell, and the updates come faster
    choices, finished = random.Random(1), Event()
    settings = {"base_url": nginx, "urls_per_part": 4, "always_index": True, "jobs": 1, "cache": False}
    site.add("index.html", *NAMES).build(**settings)
    with ThreadPoolExecutor() as threads:
        reader = threads.submit(poll, nginx, finished)
        try:
            for layout, more in enumerate([{}, {"gzip": True}, {"recent": 5}, {"urls_per_part": 2}]):
                with Engine(site.settings(**settings | more)) as engine:  # as a watch has it
                    for update in range(layout, UPDATES, 4):
                        name = choices.choice(NAMES)
                        if (site.root / name).exists() and choices.random() < 0.4:
                            (site.root / name).unlink()
                        else:
                            site.write(name, page(update), LONG_AGO + 1 + update)
                        assert engine.update().changed
        finally:
            finished.set()
    assert len(reader.result()) > 10
