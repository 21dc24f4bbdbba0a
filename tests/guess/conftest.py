import os
import shutil
import time

import pytest

from tests.support import BASE, NS, Site, page

HUGO = '<meta name="generator" content="Hugo 0.140.0">'


def urlset(*paths, dates=(), inside="", origin=BASE):
    """Return another tool's sitemap. `dates` has the date of some paths, and `inside` goes into each entry."""
    entries = ""
    for path in paths:
        date = f"<lastmod>{dates[path]}</lastmod>" if path in dates else ""
        entries += f"<url><loc>{origin}{path}</loc>{date}{inside}</url>"
    prefixes = (
        'xmlns:xhtml="http://www.w3.org/1999/xhtml" xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
    )
    return f'<urlset xmlns="{NS.strip("{}")}" {prefixes}>{entries}</urlset>'


class Generated(Site):
    """This is the output of a Hugo project, which `generate` writes as Hugo would."""

    def __init__(self, folder):
        super().__init__(folder / "public")
        (folder / "hugo.toml").write_text(f"baseURL = '{BASE}/'")
        self.folder, self.clock = folder, time.time() - 7200

    def generate(self, *listed, hidden=(), head="", **sitemap):
        self.clock += 900
        for path in (*listed, *hidden):
            self.write(f"{path[1:]}{'index.html' * path.endswith('/')}", page(f"All about {path}", head), self.clock)
        self.write("sitemap.xml", urlset(*listed, **sitemap), self.clock)
        return self


@pytest.fixture
def hugo(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Generated(tmp_path / "project")


def forget_state():
    for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME"):
        shutil.rmtree(os.environ[name], ignore_errors=True)


def assert_steady(site, **settings):
    """Check that a second build writes nothing, and nor does one on a machine with no state."""
    assert not site.build(**settings).changed
    forget_state()
    assert not site.build(**settings).changed
