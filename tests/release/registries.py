"""A server that plays npm's registry, PyPI, and GitHub's issuer of identity tokens, for the real npm and uv."""

import json
import re
from base64 import b64decode, urlsafe_b64encode
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

NPM_TOKEN = "a-token-that-needs-a-second-factor"
TRUSTED_TOKEN = "a-token-for-a-trusted-publisher"
# The repository is private, so that npm does not try to sign the package with an outside service.
CLAIMS = {"repository_visibility": "private", "sub": "test", "repository": "test/test"}
IDENTITY = f"e30.{urlsafe_b64encode(json.dumps(CLAIMS).encode()).decode().rstrip('=')}.e30"

# A version on npm goes through these states.
HELD = "held"  # It waits for approval, or is being scanned.
LISTED = "listed"  # The package names it, but its file is not served yet.
INSTALLABLE = "installable"


@dataclass
class Upload:
    manifest: dict
    tag: str
    file: bytes
    state: str = HELD


class Registries:
    def __init__(self):
        self.npm = {}  # by name and version
        self.pypi = []  # the names of the uploaded files
        self.npm_trusts_the_job = False
        self.pypi_trusts_the_job = True
        self.refusals = {}  # npm's status and message for a package's name
        self.on_lookup = lambda upload: None  # called whenever a client asks about a version
        self.stray_requests = []  # those for other hosts, which come here as to a proxy

    def states(self):
        return {f"{name}@{version}": upload.state for (name, version), upload in self.npm.items()}

    def answer(self, method, path, login, body):
        """Gives the status, and the body as bytes or as data for JSON."""
        if path == "/identity":
            return 200, {"value": IDENTITY}
        if path == "/_/oidc/audience":
            return 200, {"audience": "pypi"}
        if path == "/_/oidc/mint-token":
            if self.pypi_trusts_the_job:
                return 200, {"token": "pypi-token"}
            return 422, {"errors": [{"code": "invalid-publisher"}]}
        if path == "/_/oidc/burn-token":
            return 200, {}
        if path == "/legacy/":
            self.pypi.append(re.search(rb'filename="(.*?)"', body)[1].decode())
            return 200, {}
        if path.startswith("/-/npm/v1/oidc/token/exchange/"):
            if self.npm_trusts_the_job:
                return 200, {"token": TRUSTED_TOKEN}
            return 404, {"message": "No trusted publisher"}
        if path.startswith("/-/stage/package/"):
            return self.stage(login, json.loads(body))
        if method == "PUT":
            return 403, {"error": "Publishing directly needs a second factor."}
        if path.endswith(".tgz"):
            return self.download(path)
        return self.describe(path.removeprefix("/"))

    def stage(self, login, package):
        name = package["name"]
        if login not in (f"Bearer {NPM_TOKEN}", f"Bearer {TRUSTED_TOKEN}"):
            return 401, {"error": "Unknown token."}
        if name in self.refusals:
            status, message = self.refusals[name]
            return status, {"error": message}
        if package["access"] != "public":
            return 402, {"error": "Private packages must be paid for."}
        [(tag, version)] = package["dist-tags"].items()
        if (name, version) in self.npm:
            return 409, {"error": f'Cannot publish over previously staged version "{version}".'}
        [attachment] = package["_attachments"].values()
        self.npm[name, version] = Upload(package["versions"][version], tag, b64decode(attachment["data"]))
        return 201, {"stageId": "00000000-0000-4000-8000-000000000000"}

    def describe(self, name):
        uploads = [upload for (its_name, _), upload in self.npm.items() if its_name == name]
        if not uploads:
            return 404, {"error": "Not found"}
        versions = {"0.0.0-stage": {"name": name, "version": "0.0.0-stage"}}
        tags = {"latest": "0.0.0-stage"}
        for upload in uploads:
            self.on_lookup(upload)
            if upload.state != HELD:
                versions[upload.manifest["version"]] = upload.manifest
                tags[upload.tag] = upload.manifest["version"]
        return 200, {"name": name, "versions": versions, "dist-tags": tags}

    def download(self, path):
        for upload in self.npm.values():
            if upload.state == INSTALLABLE and upload.manifest["dist"]["tarball"].endswith(path):
                return 200, upload.file
        return 404, {"error": "Not found"}

    def handler(self):
        registries = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                if not self.path.startswith("/"):
                    registries.stray_requests.append(self.path)
                    self.send_error(403)
                    return
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                path = unquote(urlsplit(self.path).path)
                status, answer = registries.answer(self.command, path, self.headers["Authorization"], body)
                if not isinstance(answer, bytes):
                    answer = json.dumps(answer).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(answer)))
                # So that a client which trusts its cache would never see a new version.
                self.send_header("Cache-Control", "public, max-age=300" if status == 200 else "no-store")
                self.end_headers()
                self.wfile.write(answer)

            do_GET = do_POST = do_PUT = do_CONNECT = respond

            def log_message(self, *_):
                pass

        return Handler
