"""Models a server that reads no rule file, for `--host none`."""

from fsmap.hosts.host import Host, HostConfig
from fsmap.hosts.styles import UNSURE

HOST = Host("the server", lambda files, settings, tally: HostConfig(style=UNSURE))
