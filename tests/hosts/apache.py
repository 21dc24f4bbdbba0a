"""Runs real Apache on loopback, serving a folder with every `.htaccess` allowed."""

import os
import socket
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import lacks, program, wait_until

MODULES = (
    *("mpm_event", "authz_core", "authz_host", "authz_user", "authn_core", "authn_file", "auth_basic"),
    *("access_compat", "alias", "dir", "headers", "mime", "rewrite", "setenvif", "negotiation"),
)
MODULE_FOLDER = Path("/usr/lib/apache2/modules")
CONFIGURATION = """
Listen 127.0.0.1:{port}
ServerName e.test
PidFile {home}/pid
ErrorLog {home}/errors
DefaultRuntimeDir {home}
TypesConfig /dev/null
AddType text/html .html
DocumentRoot {home}/root
<Directory {home}/root>
  AllowOverride All Options=All,MultiViews
  AuthUserFile /dev/null
</Directory>
"""


class Apache:
    def __init__(self, root, port):
        self.root, self.port = root, port

    def get(self, path):
        """Return the status, the `X-Robots-Tag` headers and the body."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", path, headers={"Host": "e.test"})
            response = connection.getresponse()
            return response.status, response.headers.get_all("X-Robots-Tag", []), response.read()

    def answer(self, path):
        """Return the status, the `Location` header and the body."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", path, headers={"Host": "e.test"})
            response = connection.getresponse()
            return response.status, response.headers.get("Location", ""), response.read()


@contextmanager
def running_apache():
    command = program("apache2")
    if not MODULE_FOLDER.is_dir():
        lacks("Debian's layout of apache2")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as temporary:  # pytest's own folders are closed to the user that Apache becomes
        home = Path(temporary)
        home.chmod(0o755)
        (home / "root").mkdir()
        lines = [f"LoadModule {name}_module {MODULE_FOLDER}/mod_{name}.so" for name in MODULES]
        lines += ["User nobody", "Group nogroup"] if os.getuid() == 0 else []
        (home / "conf").write_text("\n".join(lines) + CONFIGURATION.format(port=port, home=home))
        # As it stops, Apache signals its whole process group.
        with subprocess.Popen([command, "-f", home / "conf", "-DFOREGROUND"], start_new_session=True) as process:
            try:
                # It writes this file once it listens. An open port alone could be another program's.
                wait_until(lambda: (home / "pid").exists() or process.poll() is not None)
                assert process.poll() is None
                yield Apache(home / "root", port)
                assert process.poll() is None, (home / "errors").read_text()
            finally:
                process.terminate()
