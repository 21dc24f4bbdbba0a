"""Apache itself says which pages should be listed. `FAULT_EFFORT=20` tries twenty times as many trees."""

import os
import random
import shutil
from collections import Counter
from urllib.parse import quote, unquote

import pytest

from fsmap.commands.preview import with_preview
from fsmap.standards.headers import says_noindex
from fsmap.standards.urls import resolve
from tests.hosts.apache import running_apache
from tests.hosts.conftest import responses
from tests.hosts.htaccess import FAULTY, RandomRedirects, RandomRules
from tests.support import Site, linux_only, page

pytestmark = linux_only
BASE = "http://e.test"  # as Apache is served here
TREES = 25 * int(os.environ.get("FAULT_EFFORT", 1))


@pytest.fixture(scope="module")
def apache():
    with running_apache() as running:
        yield running


def comparisons(apache, seed, goes_outside):
    """For each page, yield whether fsmap lists it, whether Apache serves it for indexing, and a text for failures."""
    dice = random.Random(seed)
    base = dice.choice(["/", "/", "/docs/"])
    pages, files = RandomRules(dice, base, goes_outside).tree()
    shutil.rmtree(apache.root)
    site = Site(apache.root / base.strip("/"))
    for name in pages:
        site.write(name, page(f"[{name}]"))
    for name, text in files.items():
        site.write(name, text)
    settings = site.settings(base_url=BASE + base, host="apache", cache=False)
    listed, skips, warnings = with_preview(
        settings, lambda seen: ([*seen.pages()], [*seen.site.skips()], seen.warnings)
    )
    story = "".join(f"\n--- {name}\n{text}" for name, text in files.items()) + f"\nseed {seed}"
    assert (warnings, len(listed) + len(skips)) == ([], len(pages)), story
    for each in (*listed, *skips):
        path = os.fsdecode(each.path)
        url = each.url.removeprefix(BASE) or base + quote(path)
        status, robots, body = apache.get(url)
        is_served = status == 200 and f"[{path}]".encode() in body and not any(map(says_noindex, robots))
        yield each in listed, is_served, f"{path} at {url}: {status} {robots} {getattr(each, 'why', '')}{story}"


@pytest.mark.parametrize("batch", range(4))
def test_within_the_subset_a_page_is_listed_exactly_when_it_is_served(apache, batch):
    outcomes = set()
    for seed in range(batch * TREES, (batch + 1) * TREES):
        for is_listed, is_served, story in comparisons(apache, seed, goes_outside=False):
            assert is_listed == is_served, story
            outcomes.add(is_listed)
    assert outcomes == {True, False}


@pytest.mark.parametrize("batch", range(4))
def test_outside_the_subset_no_page_that_is_served_is_dropped(apache, batch):
    for seed in range(batch * TREES, (batch + 1) * TREES):
        for is_listed, is_served, story in comparisons(apache, seed, goes_outside=True):
            assert is_listed or not is_served, story


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.long
def test_any_address_gets_the_status_and_the_target_that_apache_gives(apache, batch):
    statuses = Counter()
    for seed in range(batch * TREES, (batch + 1) * TREES):
        dice = random.Random(seed)
        base = dice.choice(["/", "/", "/docs/"])
        rules = RandomRedirects(dice, base)
        pages, files = rules.tree()
        shutil.rmtree(apache.root)
        site = Site(apache.root / base.strip("/"))
        for name, text in [*((name, f"<p>[{name}]") for name in pages), *files.items()]:
            site.write(name, text)
        paths = rules.addresses()
        settings = site.settings(base_url=BASE + base, host="apache", cache=False)
        story = "".join(f"\n--- {name}\n{text}" for name, text in files.items()) + f"\nseed {seed}"
        for path, ours in zip(paths, responses(settings, [BASE + path for path in paths]), strict=True):
            status, location, body = apache.answer(path)
            file = body.partition(b"<p>[")[2][:-1] if status == 200 else None
            theirs = status, location and unquote(resolve(location, BASE + path)), file
            possible = [(each.status, unquote(each.target), each.file) for each in ours.possible or [ours]]
            statuses[ours.status] += 1
            if "/root/" in location:  # the server's own folder, which fsmap knows that it does not know
                theirs = status, "", None
            assert theirs in possible or (0, "", None) in possible, f"{path}: {theirs}, not {possible}{story}"
    assert statuses.keys() >= {200, 301, 302, 403, 404, 410}
    assert statuses[0] < 0.05 * statuses.total()


@pytest.mark.parametrize("text", [*FAULTY, "\ufeffRequire all granted"])
def test_what_is_warned_of_is_a_fault_to_apache_too(apache, text):
    shutil.rmtree(apache.root)
    Site(apache.root).add("a.html").write(".htaccess", f"{text}\n")
    assert apache.get("/a.html")[0] == 500
