"""Works out the base URL, by collecting every URL that the project or the built site gives for itself."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.guess.built_site import NO_BASE, BuiltSite
from fsmap.guess.files import Table
from fsmap.guess.project import Project, is_same
from fsmap.history.foreign import is_written_with
from fsmap.settings import Settings
from fsmap.settings.ci import preview_hosts
from fsmap.settings.model import SettingError
from fsmap.settings.worked_out import Guess
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import fetch
from fsmap.standards.robots_txt import ROBOTS_FILE
from fsmap.standards.urls import host_of, origin_of
from fsmap.system.git import Git

CANONICALS = "the pages' canonical links"
LINKS = "the pages' links to each other"
_LOCAL_HOST = re.compile(r"(.+\.)?localhost|.+\.local|(127|10|192\.168|0\.0\.0)(\.\d+)+|::1?")
_PLACEHOLDER_URL = re.compile(r"https?://((www\.)?example\.(com|org|net)/|your-?(\w+-)?(site|domain|website)\..*)")
_GITHUB_REMOTE = re.compile(r".*\bgithub\.com[:/]([\w-]+)/([\w.-]+?)(?:\.git)?/?")
_ASF_FILE = ".asf.yaml"


class Claim(NamedTuple):
    """A candidate for the site's base URL, with the source that gives it, such as a CNAME file."""

    url: str
    source: str  # as it is named in messages
    is_from_sitemap: bool = False

    @property
    def is_placeholder(self) -> bool:
        """Return whether this is a dev server's URL, or an example URL that was left in a template."""
        if _LOCAL_HOST.fullmatch(urlsplit(self.url).hostname or ""):
            return True
        # No template comes with a CNAME, so whatever is in one was put there on purpose.
        return bool(_PLACEHOLDER_URL.fullmatch(self.url)) and not self.source.endswith("CNAME")


def checked_base_url(text: str) -> str:
    """Return a base URL in the form that a build would use. Raise SettingError if it is not valid."""
    return Settings(root=".", base_url=text).base_url


def guess_base_url(claims: list[Claim], project: Project, built: BuiltSite) -> Guess | None:
    """Return a guess from the most trustworthy of the candidate base URLs, or None if there is no usable one.

    Placeholder URLs are skipped, and a preview deploy's own URL is used only if there is no other candidate. The git
    remote is the last resort.
    """
    published = [claim for claim in claims if not claim.is_placeholder]
    live = [claim for claim in published if host_of(claim.url) not in preview_hosts()]
    candidates = live or published
    best = candidates[0] if candidates else claim_by_remote(project, built)
    if best is None:
        return None
    return Guess("base-url", best.url, f"from {best.source}", conflict_with(best.url, live, built))


def find_claims(project: Project, built: BuiltSite) -> list[Claim]:
    """Return the base URL that each source gives, the most trustworthy first."""
    claims = []
    for claim in _unchecked_claims(project, built):
        try:
            url = checked_base_url(claim.url)
        except SettingError:
            problem = f"{claim.url!r} is not a site's URL."
            project.files.warnings[Path(claim.source)] = messages.INIT_UNREAD_FILE(source=claim.source, problem=problem)
        else:
            claims.append(claim._replace(url=_with_known_scheme(url)))
    # A sitemap that the other sources contradict goes last.
    return sorted(claims, key=lambda claim: claim.is_from_sitemap and _is_contradicted(claim, claims))


def conflict_with(url: str, claims: list[Claim], built: BuiltSite) -> str:
    """Return a sentence about the sources that give another base URL, or "" if there are none.

    Canonical links are left out, since the build has its own warning for them.
    """
    others = [claim for claim in claims if claim.url != url and claim.source != CANONICALS]
    links = [link for link in built.links(url) if origin_of(link) == origin_of(url)]
    if len(set(links)) > 2:
        linked_base = built.base_of(links)
        known_urls = [url, *(claim.url for claim in others)]
        if linked_base and linked_base not in known_urls:
            others.append(Claim(linked_base, LINKS))
    if not others:
        return ""
    sources = ", and from ".join(f"the one in {claim.source} ({claim.url})" for claim in others)
    return f"The base URL differs from {sources}. Check which is right."


def claim_by_remote(project: Project, built: BuiltSite) -> Claim | None:
    """Return the base URL that the GitHub remote's name implies, or None unless the site seems to be served there."""
    try:
        remote_url = os.fsdecode(Git(project.folder).line("config", "remote.origin.url"))
    except FsmapError:
        return None
    remote = _GITHUB_REMOTE.fullmatch(remote_url)
    if not remote:
        return None
    owner, repository = remote.groups()
    host = f"{owner.lower()}.github.io"
    source = "the git remote, as GitHub Pages would serve it"
    if repository.lower() == host:
        return Claim(f"https://{host}/", source)

    # The Apache Software Foundation serves its projects' sites itself, as this file directs.
    asf_settings = project.files.table(project.folder / _ASF_FILE) or Table()
    publish = asf_settings["publish"].data
    if publish:
        name = repository.removeprefix("incubator-").partition("-")[0]
        claim = Claim(f"https://{name}.apache.org/", f"the git remote and {_ASF_FILE}")
        is_plausible = isinstance(publish, dict) and publish.keys().isdisjoint({"subdir", "hostname", "type"})
    else:
        claim = Claim(f"https://{host}/{repository}/", source)
        if os.path.exists(built.root / ".nojekyll"):
            return claim
        # Without a workflow, GitHub Pages serves only these two folders.
        is_served = is_same(built.root, project.folder) or is_same(built.root, project.folder / "docs")
        is_plausible = is_served and not project.hosts
    if is_plausible and _is_mentioned(claim.url, project, built):
        return claim
    return None


def _unchecked_claims(project: Project, built: BuiltSite) -> Iterator[Claim]:
    """Yield each source's URL as it is written there, the most trustworthy first."""
    root = built.root
    for file in dict.fromkeys([root / "CNAME", project.folder / "CNAME"]):
        domain = project.files.text(file).strip().partition("\n")[0].strip()
        if domain:
            yield Claim(domain if "://" in domain else f"https://{domain}", str(file))

    own_claim, is_own_current = _claim_by_own_sitemap(built)
    if built.sitemap and built.base_of_sitemap:
        yield Claim(built.base_of_sitemap, str(built.sitemap.location), is_from_sitemap=True)
    elif own_claim and is_own_current:
        # fsmap's sitemap ranks where the generator's did, so that a second build chooses the same URL.
        yield own_claim

    canonical_base = built.base_of_canonicals()
    if canonical_base:
        yield Claim(canonical_base, CANONICALS)
    linked_base = built.base_of_links()
    if linked_base:
        yield Claim(linked_base, LINKS)
    generator = project.generator_of(root)
    if generator and generator.url.strip("/"):
        yield Claim(generator.url, generator.url_source)
    if own_claim and not is_own_current:
        yield own_claim

    sitemap_urls = list(project.files.robots(root / ROBOTS_FILE).sitemaps)
    if sitemap_urls:
        yield Claim(_base_of_sitemap_url(sitemap_urls[0], root), f"the Sitemap line in {root / ROBOTS_FILE}")


def _claim_by_own_sitemap(built: BuiltSite) -> tuple[Claim | None, bool]:
    """Return the base URL in fsmap's own sitemap, and whether that sitemap is as new as the home page.

    Return `(None, False)` if the root has no sitemap by fsmap.
    """
    file = built.root / built.entry_name
    with suppress(FsmapError):
        fetched = fetch(file)
        marker = marker_in(fetched.data)
        if marker:
            is_current = not built.home_page or is_written_with(fetched.written, built.home_page)
            return Claim(marker.base, str(file), is_from_sitemap=True), is_current
    return None, False


def _base_of_sitemap_url(url: str, root: Path) -> str:
    """Return the base URL that a sitemap's URL implies.

    `https://a.com/x/sitemap.xml` gives `https://a.com/x`, or `https://a.com` if the root has a folder `x`.
    """
    folder = urlsplit(url).path.rpartition("/")[0]
    if os.path.isdir(root / unquote(folder).lstrip("/")):
        return origin_of(url)
    return origin_of(url) + folder


def _with_known_scheme(url: str) -> str:
    """Change a github.io URL to HTTPS. GitHub serves all such sites that way, whatever their old links say."""
    if host_of(url).endswith(".github.io"):
        return url.replace("http://", "https://", 1)
    return url


def _is_contradicted(claim: Claim, claims: list[Claim]) -> bool:
    """Return whether the other sources outweigh this candidate base URL.

    They do if none gives the same URL, and either two agree on another URL or one gives a prefix of this URL. A prefix
    counts because sphinx-sitemap, for example, appends a language to the base path, with or without a slash. robots.txt
    is ignored, since it says only where the sitemap is.
    """
    other_urls = [
        other.url for other in claims if other != claim and not other.is_placeholder and ROBOTS_FILE not in other.source
    ]
    if claim.url in other_urls:
        return False
    return any(other_urls.count(url) > 1 or _extends(claim.url, url) for url in other_urls)


def _extends(url: str, shorter: str) -> bool:
    return origin_of(url) == origin_of(shorter) and url.startswith(shorter.removesuffix("/"))


def _is_mentioned(url: str, project: Project, built: BuiltSite) -> bool:
    """Return whether the URL, with any scheme, is in the README, in .asf.yaml or in the pages' links."""
    texts = [project.files.text(project.folder / name) for name in ("README.md", _ASF_FILE)]
    texts += built.links(NO_BASE)
    pattern = re.escape(url.removeprefix("https:").removesuffix("/"))
    return bool(re.search(rf"{pattern}(?![\w-])", " ".join(texts), re.IGNORECASE))
