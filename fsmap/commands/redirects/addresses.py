"""`fsmap redirects`: finds the addresses to judge, in a sitemap or in a list of URLs."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fsmap.commands.preview import Preview
from fsmap.history.named import NamedSitemap
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.lists import AddressList, read_list, saved_list
from fsmap.redirects.verdicts import Outcome
from fsmap.settings import Settings
from fsmap.system.textfile import read_start

_SITEMAP_STARTS = (b"<", b"\x1f")  # XML and gzip


class Against(NamedTuple):
    """What `--against` names. With neither, it is the sitemap that a build would replace."""

    sitemap: NamedSitemap | None = None
    addresses: AddressList | None = None


@contextmanager
def opened(given: str | None, settings: Settings) -> Iterator[Against]:
    if given is None:
        yield Against()
        return
    with closing(NamedSitemap(given, settings, "--against")) as sitemap:
        file = Path(sitemap.given)
        yield Against(addresses=read_list(file, settings.base_url)) if _is_list(file) else Against(sitemap)


def outcomes(preview: Preview, against: Against, check: AddressCheck) -> Iterator[Outcome]:
    """The broken ones come last, with their successors."""
    sitemap, addresses = against
    changes = preview.compared(sitemap.files() if sitemap else None)
    yield from check.judge((entry.url for entry in changes.removed()) if addresses is None else addresses)
    if not (sitemap or addresses is not None):
        # A build replaces the sitemap, after which only its saved list knows of the addresses that it broke.
        addresses = saved_list(preview.site.settings)[1]
        check.judge_earlier(addresses)
    check.judge_redirects()
    given = {url: successor for url, successor in (addresses or {}).items() if successor and url in check.broken}
    check.suggest(changes, sitemap.given if sitemap else preview.site.settings.previous_location, given)
    yield from check.broken.values()


def _is_list(file: Path) -> bool:
    with suppress(OSError, ValueError):
        start = read_start(file, 1000).removeprefix(BOM_UTF8).lstrip()
        return file.suffix.lower() not in (".xml", ".gz") and not start.startswith(_SITEMAP_STARTS)
    return False
