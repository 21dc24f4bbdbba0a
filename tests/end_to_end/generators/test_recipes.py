"""With each real generator, `build` gives the right sitemap, with or without `init`.

Each site has two dated posts, a draft, a redirect, a 404 page, and a page of thanks that is marked out of the sitemap.
"""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.commands.init.conftest import written
from tests.dates.support import moved
from tests.end_to_end.generators.projects import SITES, check_out, generate, needs_npm
from tests.guess.conftest import forget_state
from tests.support import BASE, files_in, git, listed_in, program, run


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
HIDING_ABOUT = {  # a file, and what to replace in it
    "hugo": ("content/about.md", "---\n", "---\nprivate: true\n"),
    "jekyll": ("about.md", "---\n", "---\nsitemap: false\n"),
    "mkdocs": ("docs/about.md", "---\n", "---\nsitemap: false\n"),
    "sphinx": ("docs/source/conf.py", '"thanks.html"', '"thanks.html", "about.html"'),
    "pelican": ("pelicanconf.py", '"thanks"', '"thanks", "about"'),
    "hexo": ("source/about/index.md", "---\n", "---\nsitemap: false\n"),
    "eleventy": ("about.md", "---\n", "---\neleventyExcludeFromCollections: true\n"),
    "astro": ("astro.config.mjs", '!url.includes("/thanks")', "!/thanks|about/.test(url)"),
    "vitepress": ("docs/.vitepress/config.js", 'item.url !== "thanks"', "!/thanks|about/.test(item.url)"),
    "docusaurus": ("docusaurus.config.js", '"/seeds/thanks"', '"/seeds/thanks", "/seeds/about"'),
    "next": ("app/sitemap.js", ', "/about"', ""),
    "sveltekit": (
        "src/routes/about/+page.svelte",
        "<",
        '<svelte:head><meta name="robots" content="noindex"></svelte:head><',
    ),
    "nuxt": ("nuxt.config.js", '"/thanks":', '"/about": { sitemap: false }, "/thanks":'),
}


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
        succeed("build")
        return {url.removeprefix(BASE + expected.base): date for url, date in listed_in(root / "sitemap.xml")[1]}

    first = build()
    assert sorted(first) == sorted([expected.beans, expected.peas, *expected.others.split()])
    assert (first[expected.beans][:10], first[expected.peas][:10]) == ("2021-03-04", "2022-05-06")

    time.sleep(1)  # so that a new date would differ
    generate(name, folder)
    assert build() == first

    edit_peas(name, folder)
    generate(name, folder)
    assert moved(first, build()) == {expected.peas, *expected.showing_peas.split()}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.installs] * needs_npm(name)) for name in EXPECTED]
)
@pytest.mark.long
def test_three_deploys_with_no_settings_and_no_state(name, tmp_path, monkeypatch, serve):
    expected, folder, live = EXPECTED[name], tmp_path / "project", tmp_path / "live"
    check_out(name, folder)
    monkeypatch.chdir(folder)
    # In CI a build reads the base URL unasked, but not a name that is reserved for tests. So this stands in for it.
    monkeypatch.setenv("FSMAP_PREVIOUS", serve(files_in(live)))

    def deploy():
        git(folder, "clean", "-fdxq", "-e", "node_modules")
        forget_state()
        time.sleep(1)  # so that a new date would differ
        generate(name, folder)
        said = succeed("build", *["--base-url", BASE] * (name in STATES_NO_ADDRESS)).stderr
        root = Path(re.search("root = ([^,]+)", said)[1])
        forget_state()
        succeed("build", "--check", *["--base-url", BASE] * (name in STATES_NO_ADDRESS))
        shutil.rmtree(live, ignore_errors=True)
        shutil.copytree(root, live)
        return {url.removeprefix(BASE + expected.base): date for url, date in listed_in(live / "sitemap.xml")[1]}

    first = deploy()
    assert sorted(first) == sorted([expected.beans, expected.peas, *expected.others.split()])
    assert (first[expected.beans][:10], first[expected.peas][:10]) == ("2021-03-04", "2022-05-06")
    assert deploy() == first

    edit_peas(name, folder)
    file, old, new = HIDING_ABOUT[name]
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new, 1))
    third = deploy()
    assert [url for url in first if url not in third] == [url for url in first if "about" in url]
    assert {url for url in third if third[url] != first[url]} == {expected.peas, *expected.showing_peas.split()}


def edit_peas(name, folder):
    [source] = [file for file in (SITES / name).rglob("*") if file.is_file() and "Sow in March" in file.read_text()]
    source = folder / source.relative_to(SITES / name)
    source.write_text(source.read_text().replace("Sow in March", "Sow in April, under glass"))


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
