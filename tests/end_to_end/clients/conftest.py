import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import program, wait_until

# One process, which keeps the rights of whoever runs the tests and writes only in its own folder.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; fastcgi_temp_path temp; proxy_temp_path temp; scgi_temp_path temp; uwsgi_temp_path temp;
    types {{ text/html html htm; text/xml xml; text/plain txt; application/gzip gz; application/pdf pdf; }}
    sendfile on;
    server {{ listen 127.0.0.1:{port}; root "{root}"; {locations} }}
}}
"""


@pytest.fixture
def locations():
    """More of nginx's configuration, for a test to override."""
    return ""


@pytest.fixture
def nginx(site, tmp_path, locations):
    """The address at which a real nginx serves `site`."""
    with running_nginx(site.root, tmp_path / "nginx", locations) as address:
        yield address


@contextmanager
def running_nginx(root, folder, locations, port=0):
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    folder.mkdir()
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, root=root, locations=locations))
    with subprocess.Popen([program("nginx"), "-p", folder, "-c", folder / "nginx.conf"]) as server:
        try:
            wait_until(lambda: server.poll() is not None or (folder / "nginx.pid").exists())  # written once it listens
            assert server.poll() is None
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
