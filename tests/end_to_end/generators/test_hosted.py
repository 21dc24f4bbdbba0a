"""The manual's recipes for S3 and Netlify, with their own tools and with servers on this machine."""

import json
import os
import shutil
import socket
import subprocess
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.dates.support import blocks, date, day, shell
from tests.support import BASE, Site, files_in, page, posix_only, program, wait_until

pytestmark = [pytest.mark.installs, posix_only]
USER, PASSWORD = "test-user", "test-password"
KEY = "0123456789abcdef"


@pytest.fixture
def s3(tmp_path):
    """The address of an empty S3 server."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    variables = {
        "MINIO_ROOT_USER": USER,
        "MINIO_ROOT_PASSWORD": PASSWORD,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    command = [program("minio"), "server", "--quiet", "--address", address, tmp_path / "s3"]

    def is_ready():
        with suppress(OSError), urllib.request.urlopen(f"http://{address}/minio/health/cluster"):
            return True

    with subprocess.Popen(command, env={"HOME": str(tmp_path), "PATH": os.defpath, **variables}) as server:
        try:
            wait_until(is_ready)
            yield f"http://{address}"
        finally:
            server.kill()


@pytest.mark.parametrize("is_public", [True, False], ids=["public", "private"])
def test_s3(is_public, s3, tmp_path, monkeypatch):
    [from_site], [from_bucket, upload] = blocks("deploy.md", "In CI"), blocks("deploy.md", "S3")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    login = {"AWS_ACCESS_KEY_ID": USER, "AWS_SECRET_ACCESS_KEY": PASSWORD, "AWS_DEFAULT_REGION": "us-east-1"}
    variables = {**login, "AWS_EC2_METADATA_DISABLED": "true", "BUCKET": "site", "SITE_URL": f"{s3}/site"}

    def run(script, folder):
        """As on a machine that has kept nothing."""
        aws = f'aws() {{ "{program("aws")}" --endpoint-url {s3} "$@"; }}\n'
        return shell(aws + script, folder, HOME=folder, FSMAP_STATE_DIR=folder / "state", **variables)

    def deploy(number, pages):
        public = Site(tmp_path / str(number) / "public")
        for name, text in pages.items():
            public.write(name, page(text), mtime=day(number))
        public.write("../fsmap.toml", "always-index = true")
        script = "".join([from_site if is_public else from_bucket, upload, "aws s3 sync s3://site live"])
        done = run(script, public.root.parent)
        assert done.returncode == 0, done.stderr
        live = Site(public.root.with_name("live"))
        assert sorted(os.listdir(live.root)) == sorted(os.listdir(public.root))
        return {url.rpartition("/")[2]: lastmod for url, lastmod in live.entries()}

    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::site/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    opening = f"aws s3api put-bucket-policy --bucket site --policy '{policy}'" * is_public
    assert run(f"aws s3 mb s3://site\n{opening}", tmp_path).returncode == 0

    assert deploy(1, {"a.html": "one", "b.html": "one", "c.html": "one"}).keys() == {"a.html", "b.html", "c.html"}
    assert deploy(2, {"a.html": "one", "b.html": "two"}) == {"a.html": date(1), "b.html": date(2)}
    # The sitemap's size stays the same.
    assert deploy(3, {"a.html": "six", "b.html": "two"}) == {"a.html": date(3), "b.html": date(2)}


def test_indexnow_on_netlify(tmp_path, serve):
    sent = []

    class Engine(BaseHTTPRequestHandler):
        knows_the_key = True

        def do_POST(self):
            urls = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["urlList"]
            if self.knows_the_key:
                sent.extend(urls)
                self.send_response(200)
                self.end_headers()
            else:
                self.send_response(403)
                self.end_headers()
                self.wfile.write(b'{"errorCode": "SiteVerificationNotCompleted"}')

    # The last version for Node 20.
    done = shell("npm install --prefix . --ignore-scripts --no-audit --no-fund @netlify/build@35", tmp_path)
    assert done.returncode == 0, done.stderr
    Path("build.mjs").write_text(
        'import build from "@netlify/build";\n'
        'const flags = { offline: true, telemetry: false, deployId: "0", explicitSecretKeys: "FSMAP_INDEXNOW_KEY" };\n'
        f'const defaultConfig = {{ build: {{ environment: {{ FSMAP_INDEXNOW_KEY: "{KEY}" }} }} }}; // the dashboard\n'
        "flags.cacheDir = `${process.env.HOME}/cache`; // all that Netlify keeps between builds\n"
        "process.exit((await build({ ...flags, defaultConfig, context: process.argv[2] })).severityCode);\n"
    )
    Site(tmp_path / "live").add("a.html").build(lastmod="content")
    live, engine = serve(files_in(tmp_path / "live")), serve(Engine)
    [recipe] = blocks("getting-found.md", "On Netlify", "toml")

    def build(context, settings, *new_pages):
        shutil.rmtree(tmp_path / "project", ignore_errors=True)
        project = Site(tmp_path / "project").add("public/a.html", "public/b.html", *new_pages)
        project.write("netlify.toml", f'[build]\ncommand = "fsmap build"\npublish = "public"\n{settings}')
        project.write("netlify/indexnow/manifest.yml", "name: indexnow")
        project.write("netlify/indexnow/index.mjs", *blocks("getting-found.md", "On Netlify", "js"))
        project.write("fsmap.toml", f'root = "public"\nbase-url = "{BASE}"\nprevious = "{live}"')
        variables = {"FSMAP_INDEXNOW_ENDPOINT": engine, "FSMAP_STATE_DIR": "state"}
        return shell(f"node ../build.mjs {context}", project.root, HOME=tmp_path, **variables)

    done = build("production", "")
    assert done.returncode and "Secrets scanning found secrets" in done.stdout + done.stderr
    for context, urls in (("deploy-preview", []), ("production", [f"{BASE}/b.html"])):
        done = build(context, recipe)
        assert (done.returncode, sent) == (0, urls), done.stdout + done.stderr
        assert (tmp_path / f"project/public/{KEY}.txt").read_text().strip() == KEY

    def deploy(*new_pages):
        """Gives the build's output, and the URLs that the engine accepted."""
        sent.clear()
        done = build("production", recipe, *new_pages)
        assert done.returncode == 0, done.stdout + done.stderr
        shutil.copytree(tmp_path / "project/public", tmp_path / "live", dirs_exist_ok=True)
        return done.stdout + done.stderr, sorted(url.removeprefix(BASE) for url in sent)

    shutil.copytree(tmp_path / "project/public", tmp_path / "live", dirs_exist_ok=True)
    Engine.knows_the_key = False
    output, accepted = deploy("public/c.html")
    assert "SiteVerificationNotCompleted" in output and accepted == []
    Engine.knows_the_key = True
    assert deploy("public/c.html", "public/d.html")[1] == ["/c.html", "/d.html"]
    assert deploy("public/c.html", "public/d.html")[1] == []
