"""Finds the addresses for `fsmap redirects` to check, in a sitemap or in a list of URLs."""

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
    """The sitemap or the list of URLs that `--against` names.

    If both fields are None, the sitemap that a build would replace is used.
    """

    sitemap: NamedSitemap | None = None
    addresses: AddressList | None = None


@contextmanager
def opened(given: str | None, settings: Settings) -> Iterator[Against]:
    """Open the sitemap or read the list that `--against` names."""
    if given is None:
        yield Against()
        return
    with closing(NamedSitemap(given, settings, "--against")) as sitemap:
        file = Path(sitemap.given)
        if _is_list(file):
            yield Against(addresses=read_list(file, settings.base_url))
        else:
            yield Against(sitemap)


def outcomes(preview: Preview, against: Against, check: AddressCheck) -> Iterator[Outcome]:
    """Check the addresses, and yield the outcome of each.

    The broken ones come last, each with the URL that it should redirect to, if one was found.
    """
    settings = preview.site.settings
    sitemap, addresses = against
    changes = preview.compared(sitemap.files() if sitemap else None)
    if addresses is not None:
        yield from check.judge(addresses)
    else:
        yield from check.judge(entry.url for entry in changes.removed())
        # A build replaces the sitemap, after which only its saved list knows of the addresses that it broke.
        addresses = {} if sitemap else saved_list(settings)[1]
        check.judge_earlier(addresses)
    check.judge_redirects()

    chosen = {url: successor for url, successor in addresses.items() if successor and url in check.broken}
    old_site = sitemap.given if sitemap else settings.previous_location
    check.suggest(changes, old_site, chosen)
    yield from check.broken.values()


def _is_list(file: Path) -> bool:
    """Return whether this is a readable file that is not an XML or gzipped sitemap."""
    with suppress(OSError, ValueError):
        start = read_start(file, 1000).removeprefix(BOM_UTF8).lstrip()
        return file.suffix.lower() not in (".xml", ".gz") and not start.startswith(_SITEMAP_STARTS)
    return False
