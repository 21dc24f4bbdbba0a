"""Models GitHub Pages, which has no rules."""

from fsmap.hosts.host import Host, HostConfig, Sign
from fsmap.hosts.styles import Spellings, Style

_STYLE = Style(files=Spellings("keep", {"bare": "bare"}))

HOST = Host("GitHub", lambda files, settings, tally: HostConfig(style=_STYLE), signs=[Sign("CNAME", is_weak=True)])
