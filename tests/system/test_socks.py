"""Requests go through a SOCKS proxy that the proxy variables name."""

import select
import socket
import ssl
import struct
import subprocess
import threading
from http.server import HTTPServer
from socketserver import StreamRequestHandler

import pytest

from fsmap.system import web
from tests.dates.support import date, day
from tests.support import Site, files_in, program


@pytest.fixture
def proxy(serve):
    """Starts a SOCKS proxy that leads only to loopback. Gives its address, and each host that it is asked for."""

    def start(login=None):
        asked = []

        class Proxy(StreamRequestHandler):
            rbufsize = 0

            def handle(self):
                if self.rfile.read(1) == b"\x04":
                    self.speak_socks4()
                elif self.lets_in():
                    self.speak_socks5()

            def read_text(self):
                [length] = self.rfile.read(1)
                return self.rfile.read(length)

            def speak_socks4(self):
                _, port, address = struct.unpack(">BH4s", self.rfile.read(7))
                while self.rfile.read(1) != b"\0":  # the user's name
                    pass
                self.relay(socket.inet_ntoa(address), port, reply=b"\0\x5a" + bytes(6))

            def lets_in(self):
                self.read_text()  # the ways to log in that the client knows
                if login is None:
                    self.wfile.write(b"\x05\x00")
                    return True
                self.wfile.write(b"\x05\x02")
                self.rfile.read(1)
                is_right = (self.read_text().decode(), self.read_text().decode()) == login
                self.wfile.write(b"\x01\x00" if is_right else b"\x01\x01")
                return is_right

            def speak_socks5(self):
                is_name = self.rfile.read(4)[3] == 3
                host = self.read_text().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
                [port] = struct.unpack(">H", self.rfile.read(2))
                self.relay(host, port, reply=b"\x05\x00\x00\x01" + bytes(6))

            def relay(self, host, port, reply):
                asked.append(host)
                with socket.create_connection(("127.0.0.1", port)) as server:
                    self.wfile.write(reply)
                    other_end = {server: self.connection, self.connection: server}
                    while True:
                        [ready, *_], _, _ = select.select(list(other_end), [], [])
                        data = ready.recv(65536)
                        if not data:
                            return
                        other_end[ready].sendall(data)

        return serve(Proxy).removeprefix("http://"), asked

    return start


@pytest.fixture
def live(tmp_path):
    """A published site, whose page is dated day 1."""
    published = Site(tmp_path / "live")
    published.write("a.html", mtime=day(1))
    published.build(lastmod="content")
    return published


@pytest.fixture
def live_url(live, serve):
    return serve(files_in(live.root))


def build(site, previous, **variables):
    site.write("a.html", mtime=day(2))
    return site.run("build", "--lastmod", "content", "--previous", previous, env=variables)


@pytest.mark.parametrize(
    ("variable", "scheme", "host"),
    [
        ("all_proxy", "socks5", "127.0.0.1"),
        ("ALL_PROXY", "socks5h", "localhost"),
        ("all_proxy", "socks", "localhost"),
        ("http_proxy", "socks4", "127.0.0.1"),
    ],
)
def test_the_live_sitemap_is_read_through_the_proxy(site, live_url, proxy, variable, scheme, host):
    address, asked = proxy()
    done = build(site, live_url.replace("127.0.0.1", host), **{variable: f"{scheme}://{address}/"})
    assert done.returncode == 0, done.stderr
    assert (site.dates(), set(asked)) == ({"/a.html": date(1)}, {host})


def test_no_proxy_is_obeyed(site, live_url, proxy):
    address, asked = proxy()
    build(site, live_url, all_proxy=f"socks5://{address}", no_proxy="127.0.0.1")
    assert (site.dates(), asked) == ({"/a.html": date(1)}, [])


def test_the_proxy_gets_its_password_which_is_never_shown(site, live_url, proxy):
    address, _ = proxy(login=("me", "sesame@:é"))
    refused = build(site, live_url, all_proxy=f"socks5://me:barley@{address}")
    assert refused.returncode == 3 and "barley" not in refused.stderr
    assert "the SOCKS proxy failed (SOCKS5 authentication failed)" in refused.stderr
    build(site, live_url, all_proxy=f"socks5://me:sesame%40%3A%C3%A9@{address}")
    assert site.dates() == {"/a.html": date(1)}


def test_the_certificate_is_still_checked(site, live, proxy, tmp_path):
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", "key", "-out", "crt"]
    subprocess.run([program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", *files, *subject], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("crt", "key")
    address, asked = proxy()
    with HTTPServer(("127.0.0.1", 0), files_in(live.root)) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        untrusted = build(site, url, https_proxy=f"socks5://{address}")
        asked.clear()
        build(site, url, https_proxy=f"socks5://{address}", SSL_CERT_FILE=str(tmp_path / "crt"))
        server.shutdown()
    assert "certificate verify failed" in untrusted.stderr
    assert (site.dates(), set(asked)) == ({"/a.html": date(1)}, {"127.0.0.1"})


@pytest.mark.parametrize(
    ("scheme", "listens", "cause"),
    [
        ("socks5", False, "SOCKS proxy"),
        ("socks5", True, "no answer from the SOCKS proxy"),
        ("socks9", True, "unsupported scheme socks9"),
    ],
)
def test_a_proxy_that_does_not_work_is_named_as_the_cause(live_url, monkeypatch, scheme, listens, cause):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(web.UnreachableError, match=cause), web.request("GET", live_url):
            pass
