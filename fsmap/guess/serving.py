"""Works out how a site is served, which decides which of its files a visitor cannot get."""

import os
import stat
from contextlib import suppress

from fsmap.guess.built_site import BuiltSite
from fsmap.guess.checkout import Repository
from fsmap.guess.files import Files, Table
from fsmap.history.committed import is_tracked
from fsmap.settings import Settings
from fsmap.settings.ci import is_in_ci
from fsmap.standards.urls import host_of

# With these values of `host`, a server may read the root directly. The other hosts serve an uploaded copy.
OWN_SERVERS = (None, "apache", "nginx", "none")


def with_serving_traits(settings: Settings, built: BuiltSite, repository: Repository, is_hook: bool) -> Settings:
    """Return the settings with the facts that decide which files are served.

    Those are whether Jekyll runs on the site, the web server's Unix group, and which files git does not track.
    """
    if _is_run_through_jekyll(settings, built, repository):
        config = Files().table(built.root / "_config.yml") or Table()
        includes = tuple(item.text.strip("/") for item in config["include"].each() if item.text)
        settings = settings.with_traits(is_run_through_jekyll=True, jekyll_includes=includes)
    if is_hook:  # The hook sees only what git tracks, so it has no use for permissions or for .gitignore.
        return settings
    server_group = _server_group(settings, built)
    is_deployed = _is_repository_deployed(settings, repository)
    checkout = None
    if is_deployed or server_group is not None:
        checkout = repository.checkout(is_deployed)
    return settings.with_traits(server_group=server_group, checkout=checkout)


def _is_repository_deployed(settings: Settings, repository: Repository) -> bool:
    """Return whether the site is deployed from git as it is, so that only committed files are served."""
    if not repository.tracks_pages:
        return False
    return _is_on_github_pages(settings) or is_tracked(settings.out_folder / settings.entry_name)


def _is_on_github_pages(settings: Settings) -> bool:
    has_its_domain = host_of(settings.base_url).endswith(".github.io")
    return settings.host == "github" or (has_its_domain and not settings.is_given("host"))


def _is_run_through_jekyll(settings: Settings, built: BuiltSite, repository: Repository) -> bool:
    """Return whether GitHub Pages will run Jekyll on the site. It does so for a branch, but not for an upload."""
    is_uploaded = settings.traits.sources is not None and not repository.tracks_pages
    return _is_on_github_pages(settings) and not is_uploaded and not os.path.lexists(built.root / ".nojekyll")


def _server_group(settings: Settings, built: BuiltSite) -> int | None:
    """Return the Unix group id of the home page, which is taken to be the web server's group.

    Return None unless a server such as nginx serves the root directly, and the home page is world-readable.
    """
    is_docroot = settings.host in OWN_SERVERS and settings.traits.sources is None and not is_in_ci()
    if is_docroot and built.home_page and os.name == "posix":
        with suppress(OSError):
            status = built.home_page.stat()
            return status.st_gid if status.st_mode & stat.S_IROTH else None
    return None
