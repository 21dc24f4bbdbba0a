"""With each real generator, `init` and then `build` give the right sitemap, with no editing.

Each site has two dated posts, a draft, a redirect, a 404 page, and a page of thanks that is marked out of the sitemap.
"""

import json
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.dates.support import moved
from tests.generators.projects import SITES, check_out, generate, needs_npm
from tests.init.conftest import written
from tests.support import BASE, git, listed_in, program, run


class Expected(NamedTuple):
    beans: str
    peas: str
    others: str
    showing_peas: str = ""  # other pages that show that post's text
    base: str = ""
    faults: str = ""  # that the generator's own sitemap really has


EXPECTED = {
    "hugo": Expected("/posts/beans/", "/posts/peas/", "/ /about/ /categories/ /posts/ /tags/ /tags/pods/", "/posts/"),
    "jekyll": Expected("/2021/03/04/beans.html", "/2022/05/06/peas.html", "/ /about/", base="/seeds"),
    "mkdocs": Expected("/posts/beans/", "/posts/peas/", "/ /about/", base="/docs"),
    "sphinx": Expected("/posts/beans.html", "/posts/peas.html", "/index.html /about.html"),
    "pelican": Expected(
        "/beans.html",
        "/peas.html",
        "/ /archives.html /authors.html /categories.html /category/misc.html /pages/about.html /tags.html",
        "/ /category/misc.html",
    ),
    "hexo": Expected("/2021/03/04/beans/", "/2022/05/06/peas/", "/ /about/", "/"),
    "eleventy": Expected("/posts/beans/", "/posts/peas/", "/ /about/", "/"),
    "astro": Expected("/posts/beans/", "/posts/peas/", "/ /about/"),
    "vitepress": Expected("/posts/beans", "/posts/peas", "/ /about"),
    "docusaurus": Expected("/blog/beans", "/blog/peas", "/ /about /blog /blog/archive", "/blog", base="/seeds"),
    "next": Expected("/posts/beans", "/posts/peas", "/ /about", "/"),
    "sveltekit": Expected("/posts/beans", "/posts/peas", "/ /about", "/"),
    "nuxt": Expected("/posts/beans", "/posts/peas", "/ /about", "/"),
}
STATES_NO_ADDRESS = {"sveltekit"}  # which has no sitemap either


def succeed(*arguments):
    done = run(*arguments, stdin=subprocess.DEVNULL)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.installs] * needs_npm(name)) for name in EXPECTED]
)
@pytest.mark.long
def test_init_and_build(name, tmp_path, monkeypatch):
    expected, folder = EXPECTED[name], tmp_path / "project"
    check_out(name, folder)
    monkeypatch.chdir(folder)
    generate(name, folder)
    succeed("init", *["--base-url", BASE] * (name in STATES_NO_ADDRESS))
    root = Path(written()["root"])

    if name not in STATES_NO_ADDRESS:
        own = next(each for each in (root / "sitemap.xml", root / "sitemap-index.xml") if each.exists())
        findings = json.loads(run("validate", own, "--base-url", BASE + expected.base, "--json").stdout)["findings"]
        assert {each["code"] for each in findings} == set(expected.faults.split())

    def build():
        assert "generator's" not in succeed("build").stderr
        return {url.removeprefix(BASE + expected.base): date for url, date in listed_in(root / "sitemap.xml")[1]}

    first = build()
    assert sorted(first) == sorted([expected.beans, expected.peas, *expected.others.split()])
    assert (first[expected.beans][:10], first[expected.peas][:10]) == ("2021-03-04", "2022-05-06")

    time.sleep(1)  # so that a new date would differ
    generate(name, folder)
    assert build() == first

    [source] = [file for file in (SITES / name).rglob("*") if file.is_file() and "Sow in March" in file.read_text()]
    source = folder / source.relative_to(SITES / name)
    source.write_text(source.read_text().replace("Sow in March", "Sow in April, under glass"))
    generate(name, folder)
    assert moved(first, build()) == {expected.peas, *expected.showing_peas.split()}


@pytest.mark.installs
@pytest.mark.parametrize(
    ("name", "variable", "deployed"),
    [
        ("sveltekit", "VERCEL", ".vercel/output/static"),
        ("astro", "VERCEL", ".vercel/output/static"),
        ("nuxt", "VERCEL", ".vercel/output/static"),
        ("nuxt", "NETLIFY", "dist"),
    ],
)
def test_the_same_settings_on_a_hosts_machine(name, variable, deployed, tmp_path, monkeypatch):
    check_out(name, folder := tmp_path / "project")
    monkeypatch.chdir(folder)
    if name == "sveltekit":  # with options, its adapter does not look for a host
        Path("svelte.config.js").write_text(
            Path("svelte.config.js").read_text().replace('{ fallback: "404.html" }', "")
        )
    if name == "astro":
        subprocess.run([program("npm"), "install", "--no-audit", "--no-fund", "@astrojs/vercel@8"], check=True)
        text = Path("astro.config.mjs").read_text().replace("  site:", "  adapter: vercel(),\n  site:")
        Path("astro.config.mjs").write_text(f'import vercel from "@astrojs/vercel";\n{text}')
    generate(name, folder)
    succeed("init", "--base-url", BASE)
    succeed("build")
    root = Path(written()["root"])
    at_home = {url for url, _ in listed_in(root / "sitemap.xml")[1]}
    git(folder, "clean", "-fdx", "-e", "node_modules", "-e", "fsmap.toml")
    monkeypatch.setenv(variable, "1")
    generate(name, folder)
    succeed("build")
    assert {url for url, _ in listed_in(Path(deployed, "sitemap.xml"))[1]} == at_home
