"""Installs other sitemap tools into the work folder, and gives the commands that run them."""

import shutil
import subprocess
import sys
from pathlib import Path

import tomli_w

from benchmarks.bench import PROGRAMS, Bench, Command
from benchmarks.pages import BASE

FROM_PYPI = ("xml-sitemap-writer==0.7.0", "hugesitemap==2.4.3")
FROM_NPM = ("sitemap@9.0.1", "gulp@5.0.1", "gulp-sitemap@8.0.0")


def listers(bench: Bench, root: Path) -> dict[str, Command]:
    """Return the commands of the tools that list files by their names and mtimes, without reading them."""
    home = _installed(bench)
    site = {"name": "site", "base_url": f"{BASE}/", "output_path": str(bench.out / "sitemap.xml")}
    site_folder = {"path": str(root), "url": f"{BASE}/", "directory_urls": False}
    (home / "hugesitemap").mkdir(exist_ok=True)
    (home / "hugesitemap/config.toml").write_text(tomli_w.dumps({"site": [site | {"directory": [site_folder]}]}))
    return {
        "xml-sitemap-writer": [home / "bin/python", PROGRAMS / "with_xml_sitemap_writer.py", root, bench.out, BASE],
        "sitemap.js": ["node", shutil.copy(PROGRAMS / "with_sitemap.mjs", home), root, bench.out, BASE],
        "hugesitemap": ["env", f"XDG_CONFIG_HOME={home}", home / "bin/hugesitemap", "generate"],
    }


def gulp_sitemap(bench: Bench, root: Path) -> Command:
    return ["node", shutil.copy(PROGRAMS / "with_gulp.mjs", _installed(bench)), root, bench.out, BASE]


def _installed(bench: Bench) -> Path:
    home = bench.work / "peers"
    if not (home / "node_modules").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *FROM_PYPI], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", home, *FROM_NPM], check=True)
    return home
