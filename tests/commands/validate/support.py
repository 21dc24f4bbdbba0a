"""Sitemaps written by hand, a server with set answers, and a validation without the command line."""

from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler

from fsmap.commands.validate.checks import NAMESPACE
from fsmap.commands.validate.run import validate

HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
EXTENSIONS = 'xmlns:xhtml="http://www.w3.org/1999/xhtml"' + "".join(
    f' xmlns:{name}="http://www.google.com/schemas/sitemap-{name}/{version}"'
    for name, version in (("image", "1.1"), ("video", "1.1"), ("news", "0.9"))
)


def url(loc, more=""):
    return f"<url><loc>{loc}</loc>{more}</url>"


def urlset(*entries):
    """The first entry is on line 3. A bare URL stands for its entry."""
    lines = "".join(f"{url(entry) if entry.startswith('http') else entry}\n" for entry in entries)
    return f'{HEAD}<urlset xmlns="{NAMESPACE}" {EXTENSIONS}>\n{lines}</urlset>\n'


def index(*locs):
    lines = "".join(f"<sitemap><loc>{loc}</loc></sitemap>\n" for loc in locs)
    return f'{HEAD}<sitemapindex xmlns="{NAMESPACE}">\n{lines}</sitemapindex>\n'


def check(start, address=None, fetching=None):
    address = start if isinstance(start, str) else address
    return validate(start, address, fetching, lambda label: nullcontext(lambda done, total: None))


def found(report):
    return [(finding.check.name, example.line) for finding in report.findings for example in finding.examples]


class Server:
    """`answers` maps a path to a body, or to (status, headers, body), or to a function that gives either."""

    def __init__(self, serve):
        self.answers = answers = {}
        self.asked = asked = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                answer = answers.get(self.path, (404, {}, ""))
                answer = answer() if callable(answer) else answer
                if answer is None:
                    return
                status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
                self.send_response(status)
                for name, value in {"Content-Type": "text/html", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if isinstance(body, bytes) else body.encode())

            def log_message(self, *_):
                pass

        self.url = serve(Handler)

    def publish(self, pages):
        """Serves these answers, and a sitemap that lists them."""
        self.answers.update({"/sitemap.xml": urlset(*(self.url + path for path in pages)), **pages})
        return self.url + "/sitemap.xml"


def redirect(target, status=301):
    return status, {"Location": target}, ""
