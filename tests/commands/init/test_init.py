import os
import select
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from fsmap.settings.loading import load_settings
from tests.commands.init.conftest import written
from tests.support import BASE, FSMAP, git, listed_in, page, posix_only, run

FIX_FIRST = "Fix that before you build the sitemap.\n"


def test_it_says_what_it_guessed_and_what_is_next(project):
    project.add("dist/index.html").write("dist/CNAME", "e.test")
    project.write("vercel.json", '{"cleanUrls": true}')
    done = run("init")
    assert (done.returncode, done.stdout) == (0, "")
    assert written() == {
        "root": "dist",
        "base-url": f"{BASE}/",
        "host": "vercel",
        "lastmod": "content",
    }
    assert all(source in done.stderr for source in ("CNAME", "vercel.json"))
    assert done.stderr.endswith("Next, run: fsmap build\n")


@pytest.mark.parametrize("folder", [".", "docs"])
def test_a_hand_written_site_on_github_pages(project, folder):
    project.add(*(f"{folder}/{name}.html" for name in ("index", "about", "blog/index", "404", "_includes/menu")))
    project.write(f"{folder}/CNAME", "e.test\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add the site"]):
        git(project.root, *arguments)
    said = run("init").stderr
    assert f"The first build will list 3 URLs.\n3 added:\n  {BASE}/" in said
    assert not Path(folder, "sitemap.xml").exists()
    assert "warning" not in said + run("build").stderr
    assert written()["lastmod"] == "content"
    urls = sorted(url for url, _ in listed_in(Path(folder, "sitemap.xml"))[1])
    assert urls == [f"{BASE}/", f"{BASE}/about.html", f"{BASE}/blog/"]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"package.json": '{"scripts": {"build": "vite \\"a\\""}}'}, '"build": "vite \\"a\\" && fsmap build"'),
        ({"package.json": '{"scripts": {"build": "a", "generate": "b"}}'}, '"generate": "b && fsmap build"'),
        ({"package.json": '{"scripts": {"build": "css"}}', "_config.yml": "a: b"}, "jekyll build && fsmap build"),
        ({"_config.yml": "exclude: [README.md]"}, 'exclude: ["README.md", "fsmap.toml"]'),
        ({"package.json": '{"scripts": {"build": "a"}}'}, "npm install --save-dev fsmap"),
        ({"package.json": '{"scripts": {"build": "a"}}', "pnpm-lock.yaml": ""}, "pnpm add --save-dev fsmap"),
        ({"eleventy.config.js": ""}, "npx @11ty/eleventy && npx fsmap build"),
        ({}, "fsmap build"),
    ],
)
def test_it_gives_the_line_to_add(project, files, line):
    project.add("_site/index.html")
    for name, text in files.items():
        project.write(name, text)
    assert f":\n  {line}\n" in run("init", "-u", BASE).stderr


@pytest.mark.parametrize(("name", "text"), [("fsmap.toml", "# mine"), ("pyproject.toml", "[tool.fsmap]")])
def test_existing_settings_are_left_alone(project, name, text):
    project.write(name, text)
    done = run("init", ".", "-u", BASE)
    assert (done.returncode, os.listdir(), Path(name).read_text()) == (2, [name], text)
    assert name in done.stderr


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [([], "ROOT"), (["."], "--base-url"), (["gone"], "not a folder"), ([".", "-u", "e.test"], f"Try {BASE}")],
)
def test_without_a_terminal_it_names_what_is_missing(project, arguments, fix):
    done = run("init", *arguments, stdin=subprocess.DEVNULL)
    assert (done.returncode, os.listdir()) == (2, [])
    assert fix in done.stderr


def test_a_dev_servers_canonicals_are_not_believed(project):
    project.write("hugo.toml", "baseURL = 'https://example.org/'")
    project.write("public/index.html", page(head='<link rel=canonical href="http://localhost:1313/">'))
    assert run("init", stdin=subprocess.DEVNULL).returncode == 2
    done = run("init", env={"FSMAP_BASE_URL": BASE})
    assert written()["base-url"] == f"{BASE}/"
    assert "warning[canonical-other-site]: Most canonical links name http://localhost:1313," in done.stderr
    assert done.stderr.endswith(FIX_FIRST) and "Next, run" not in done.stderr


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"public/style.css": ""}, "Found no page"),
        ({"public/index.html": page(head="<meta name=robots content=noindex>")}, "noindex"),
        ({"public/index.html": page(), "public/sitemap.xml/a.html": page()}, "is a folder"),
    ],
    ids=["no page", "all noindex", "folder in the way"],
)
def test_it_does_not_recommend_a_build_that_would_fail(project, files, problem):
    for name, text in files.items():
        project.write(name, text)
    output = run("init", "public", "-u", BASE).stderr
    assert problem in output.partition("warning[init-build-fails]")[2]
    assert output.endswith(FIX_FIRST) and "Next, run" not in output
    assert run("build").returncode == 3


def test_it_does_not_recommend_a_build_that_would_lose_most_pages(project):
    project.add("public/index.html", *(f"public/old/{number}.html" for number in range(30)))
    assert run("build", "public", "-u", BASE).returncode == 0
    Path("public/old").rename("old")
    output = run("init", "public", "-u", BASE).stderr
    assert "--allow-shrink" in output and output.endswith(FIX_FIRST)


def test_in_a_servers_docroot_it_does_not_recommend_a_build_that_would_fail(project):
    project.write("index.html", page(head='<link rel=canonical href="https://other.test/">'))
    output = run("init", "-u", BASE).stderr
    assert "warning[canonical-other-site]" in output and output.endswith(FIX_FIRST)
    assert os.listdir() == ["index.html"]


def test_a_broken_file_costs_only_its_guess(project):
    project.add("index.html").write("vercel.json", '{"cleanUrls": tr')
    done = run("init", "-u", BASE, "--quiet")
    assert (done.returncode, written()) == (0, {"root": ".", "base-url": f"{BASE}/"})
    assert done.stderr.startswith("warning[init-unread-file]: Worked out the settings without vercel.json")


def test_sphinx_settings_are_read_and_not_run(project):
    project.add("index.rst").write("conf.py", f"open('ran', 'w')\nhtml_baseurl = '{BASE}'")
    said = run("init").stderr
    assert said.endswith("sphinx-build -b html . _build/html && fsmap build\n")
    assert "hint[init-not-built]: _build/html is not built yet" in said
    assert (written()["base-url"], Path("ran").exists()) == (f"{BASE}/", False)


@posix_only
def test_an_odd_name_stays_text(project):
    name = """it's "é" \\n [x] #1 😀"""
    project.write(f"{name}/CNAME", "e.test")
    assert run("init", name).returncode == 0
    assert load_settings({}).root == Path(name)


class Keyboard:
    """`fsmap init` on a pseudo-terminal."""

    def __init__(self):
        self.handle, far_end = os.openpty()
        self.process = subprocess.Popen([*FSMAP, "init"], stdin=far_end, stdout=far_end, stderr=far_end)
        os.close(far_end)

    def wait_for(self, text):
        screen = b""
        while text.encode() not in screen:
            assert select.select([self.handle], [], [], 60)[0], screen
            more = os.read(self.handle, 1)
            assert more, screen
            screen += more

    def answer(self, question, keys):
        self.wait_for(question)
        os.write(self.handle, keys.encode())

    def exit_code(self):
        with suppress(OSError):  # which is how Linux ends a terminal's output
            while os.read(self.handle, 4096):
                pass
        return self.process.wait(60)


@pytest.fixture
def keyboard(project):
    project.add("my pages/index.html", "old pages/index.html")
    yield (keyboard := Keyboard())
    keyboard.process.kill()
    keyboard.process.wait()
    os.close(keyboard.handle)


@posix_only
def test_on_a_terminal_it_asks_until_the_answer_will_do(keyboard):
    keyboard.answer("Which folder", "nowhere\n")
    keyboard.answer("is not a folder", "my pages\n")
    keyboard.answer("site's address", "e.test\n")
    keyboard.answer(f"Try {BASE}", f" {BASE} \n")
    assert (keyboard.exit_code(), written()) == (0, {"root": "my pages", "base-url": f"{BASE}/"})


@posix_only
def test_the_end_of_input_writes_nothing(keyboard):
    keyboard.answer("Which folder", "\x04")
    assert (keyboard.exit_code(), Path("fsmap.toml").exists()) == (2, False)


@posix_only
def test_an_interrupt_writes_nothing(keyboard):
    keyboard.wait_for("Which folder")
    keyboard.process.send_signal(signal.SIGINT)
    assert (keyboard.exit_code(), Path("fsmap.toml").exists()) == (130, False)


def test_it_leaves_no_file_in_a_servers_docroot(project):
    done = run("init", "-u", BASE, cwd=project.add("index.html").root)
    assert (done.returncode, os.listdir()) == (0, ["index.html"])
    assert done.stderr.endswith(f"Run: fsmap build . --base-url {BASE}/\n")
