"""Models the host of a site that gives no `--host`.

It reads `.htaccess` as Apache does, `_redirects` as Netlify does, and `_headers` as Cloudflare does.
"""

from typing import TYPE_CHECKING

from fsmap.hosts.host import Host, HostConfig, HostFiles
from fsmap.hosts.styles import UNSURE
from fsmap.scan.tally import Tally
from fsmap.settings import Settings

if TYPE_CHECKING:
    from fsmap.hosts.routes import Route


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    from fsmap.hosts import apache, cloudflare, netlify  # Most sites have none of these files, so never need these.

    style = UNSURE
    routes: list[Route] = []
    if "_headers" in files:
        routes += cloudflare.header_routes(files["_headers"], settings, tally)
    if "_redirects" in files:
        routes += netlify.redirect_routes(files["_redirects"], settings, tally)
        # Every host that reads this file serves `a.html` at /a too.
        style = style._replace(files=style.files._replace(others={"bare": "bare"}))
    return apache.config_for(settings, style)._replace(routes=routes)


HOST = Host("the server", _read, root_files=["_redirects", "_headers"], folder_files=[".htaccess"])
