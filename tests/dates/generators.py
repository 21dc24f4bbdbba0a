"""One small site in each of three real generators."""

import subprocess
import sys
from dataclasses import dataclass

from tests.support import BASE, Site, package, program


@dataclass
class Draft:
    """What the site's owner can change."""

    pages: dict[str, str]
    year: int = 2020
    colour: str = "green"


def mkdocs(source: Site, draft, out, theme="mkdocs"):
    package("mkdocs")
    settings = (
        f"site_name: Seeds\nsite_url: {BASE}/\ntheme: {theme}\ncopyright: Copyright {draft.year}\n"
        f"extra_css: [theme.{draft.colour}.css]\n"
    )
    source.write("mkdocs.yml", settings)
    source.write(f"docs/theme.{draft.colour}.css", f"body {{ color: {draft.colour} }}")
    source.write("docs/index.md", "# Seeds\n\n" + "".join(f"- [{name}]({name}.md)\n" for name in draft.pages))
    for name, text in draft.pages.items():
        source.write(f"docs/{name}.md", f"# {name}\n\n{text}\n\n## Sowing\n\n    sow({name!r})\n")
    _run([sys.executable, "-m", "mkdocs", "build", "--site-dir", out], source)


def sphinx(source: Site, draft, out, theme="alabaster"):
    package("sphinx")
    settings = (
        f"project = 'Seeds'\ncopyright = '{draft.year}, Seeds'\nhtml_theme = '{theme}'\n"
        "html_static_path = ['static']\nhtml_css_files = ['theme.css']\n"
    )
    source.write("conf.py", settings)
    source.write("static/theme.css", f"body {{ color: {draft.colour} }}")
    source.write("index.rst", "Seeds\n=====\n\n.. toctree::\n\n" + "".join(f"   {name}\n" for name in draft.pages))
    for name, text in draft.pages.items():
        source.write(f"{name}.rst", f"{name}\n========\n\n{text}\n\nSowing\n------\n\n::\n\n    sow({name!r})\n")
    _run([sys.executable, "-m", "sphinx", "-b", "dirhtml", ".", out], source)


_HUGO_FRAME = """<!doctype html>
<html><head><title>{{ .Title }} | {{ site.Title }}</title>
<link rel="stylesheet" href="{{ (resources.Get "theme.css" | fingerprint).RelPermalink }}"></head>
<body><header>{{ range site.RegularPages }}<a href="{{ .Permalink }}">{{ .Title }}</a>{{ end }}</header>
<h1>{{ .Title }}</h1>{{ .Content }}
{{ range .Pages }}<p><a href="{{ .Permalink }}">{{ .Title }}</a></p>{{ end }}
{{ with .Next }}<a rel="next" href="{{ .Permalink }}">{{ .Title }}</a>{{ end }}
<footer>{{ site.Copyright }}, built at {{ now.UnixNano }}</footer></body></html>
"""


def hugo(source: Site, draft, out):
    source.write("config.toml", f'baseURL = "{BASE}/"\ntitle = "Seeds"\ncopyright = "Copyright {draft.year}"\n')
    source.write("assets/theme.css", f"body {{ color: {draft.colour} }}")
    for layout in ("single", "list"):
        source.write(f"layouts/_default/{layout}.html", _HUGO_FRAME)
    for name, text in draft.pages.items():
        source.write(f"content/{name}.md", f"---\ntitle: {name}\n---\n{text}\n")
    _run([program("hugo"), "--destination", out, "--cacheDir", source.root / "cache"], source)


def _run(command, source):
    done = subprocess.run(command, cwd=source.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
