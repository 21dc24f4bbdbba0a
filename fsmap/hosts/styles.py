"""Describes a host's URL style: which spellings of a page's URL (/a.html, /a, /a/) it serves or redirects."""

from collections.abc import Mapping, Set
from typing import NamedTuple

_SPELLINGS = ("keep", "bare", "slash")


class Spellings(NamedTuple):
    """How a host answers the three spellings of one kind of page: `keep`, `bare` and `slash`.

    For `a.html` they are /a.html, /a and /a/. For `a/index.html` they are /a/index.html, /a and /a/.
    The root's index is served at / in every style.
    """

    # The host serves this spelling, and pages are listed in it.
    usual: str
    # This maps each other spelling to the one that it redirects to, or to itself if it is served. The rest are 404.
    others: Mapping[str, str] = {}
    # This is false if the host may be configured differently where fsmap cannot see. No URL is changed on such a guess.
    is_sure: bool = True
    # This is true if the host's file says so, or the host supports nothing else. No flag then overrides it.
    is_stated: bool = False

    @classmethod
    def only(cls, usual: str, is_stated: bool = False) -> "Spellings":
        """Return the `Spellings` in which only `usual` is served, and the other two spellings redirect to it."""
        return cls(usual, dict.fromkeys(_SPELLINGS, usual), is_stated=is_stated)

    @classmethod
    def all(cls, usual: str, is_stated: bool = False) -> "Spellings":
        """Return the `Spellings` in which all three spellings are served, and pages are listed in `usual`."""
        return cls(usual, {spelling: spelling for spelling in _SPELLINGS}, is_stated=is_stated)

    def leads_to(self, spelling: str) -> str | None:
        """Return the spelling at which a request for this one ends up, or None if it gets a 404."""
        return spelling if spelling == self.usual else self.others.get(spelling)

    def with_setting(self, given: str) -> "Spellings":
        """Return these spellings, adjusted for a user who asks that pages be listed in the spelling `given`.

        If the host serves `given`, it becomes the usual spelling. If not, the request is ignored when `is_stated` is
        true, and otherwise the host is assumed to be configured to serve `given`.
        """
        if self.leads_to(given) == given:
            return self._replace(usual=given, others={**self.others, self.usual: self.usual})
        if self.is_stated:
            return self
        return Spellings(given, {self.usual: self.usual, "keep": "keep"}, is_sure=False)


class Style(NamedTuple):
    """How a host maps URLs to files. The defaults are those of a plain web server."""

    files: Spellings = Spellings("keep")  # for `a.html`
    indexes: Spellings = Spellings("slash", {"keep": "keep", "bare": "slash"})  # for `a/index.html`
    status: int = 301  # of a redirect from one spelling to another
    drops_any_suffix: bool = False  # whether `a.htm`, `a.xhtml` and `a.shtml` can be /a too
    redirects_to_lower_case: bool = False
    redirects_after_rewrite: bool = False  # whether a rewrite to an unusual spelling is redirected, as a request is

    def with_settings(self, given: Set[str], file_urls: str, index_urls: str) -> "Style":
        """Return this style, adjusted for the `file_urls` and `index_urls` settings.

        `given` has the names of the settings that the user has set. A setting that is not among them changes nothing.
        """
        style = self
        if "file_urls" in given:
            style = style._replace(files=self.files.with_setting(file_urls))
        if "index_urls" in given:
            style = style._replace(indexes=self.indexes.with_setting(index_urls))
        return style


# This is the style of a server whose configuration fsmap cannot read.
UNSURE = Style(Style().files._replace(is_sure=False), Style().indexes._replace(is_sure=False), drops_any_suffix=True)
