"""Reads from a redirect which of fsmap's settings would have avoided it."""

import re
from urllib.parse import unquote, urlsplit

from fsmap.urls import html_stem, origin_of, without_spelling
from fsmap.validate import checks
from fsmap.validate.checks import Check

_INDEX_FILE = re.compile(r"/index\.[sx]?html?\Z", re.IGNORECASE)


def check_for_redirect(url: str, target: str) -> Check:
    old, new = (unquote(urlsplit(each).path) for each in (url, target))
    if without_spelling(old) != without_spelling(new) or urlsplit(url).query != urlsplit(target).query:
        return checks.PAGE_REDIRECT
    settings = []
    if origin_of(url) != origin_of(target):
        settings.append("the --base-url that they lead to")
    if _style_of(old) != _style_of(new):
        settings.append(_setting_for(old, new))
    if not settings:
        return checks.PAGE_REDIRECT
    return checks.URL_STYLE._replace(fix=f"{checks.URL_STYLE.fix} With fsmap, build with {' and '.join(settings)}.")


def _style_of(path: str) -> str:
    return "slash" if path.endswith("/") else "keep" if html_stem(path.encode()) else "bare"


def _setting_for(old: str, new: str) -> str:
    style = _style_of(new)
    if _INDEX_FILE.search(old) or _INDEX_FILE.search(new):
        return f"--index-urls {style}"
    if "keep" in (_style_of(old), style):
        return f"--file-urls {style}"
    # Neither /a nor /a/ tells which kind of file is behind it.
    return f"--index-urls {style} (for pages like a/index.html) or --file-urls {style} (for pages like a.html)"
