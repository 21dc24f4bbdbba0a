"""Works out whether a path or URL is listed, why, and how the host responds to it."""

from typing import NamedTuple

from fsmap.commands.explain.paths import path_for_argument, path_for_url
from fsmap.commands.explain.reasons import Explainer
from fsmap.commands.preview import Preview
from fsmap.errors import UsageError
from fsmap.hosts.server import Step
from fsmap.redirects.answers import describe
from fsmap.scan.skips import Skip
from fsmap.site.pages import Page
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem, resolve
from fsmap.wording import folder_name


class ListedPage(NamedTuple):
    """A page, with the name of the sitemap file that lists it."""

    page: Page
    sitemap_file: str


class Explanation(NamedTuple):
    """What `fsmap explain` has found out about one target."""

    result: ListedPage | Skip
    steps: list[Step]  # the host's responses, from the target's URL on. It is empty if they would add nothing


def explain(preview: Preview, target: str) -> Explanation:
    """Return why the target is listed or not.

    The target is a URL, or a path relative to the working folder or to the root. Raise UsageError if it matches
    nothing.
    """
    site = preview.site
    explainer = Explainer(site)
    path, url = _path_and_url(site, target)

    result: ListedPage | Skip | None
    page = _find_listed_page(preview, path, url)
    if page:
        result = ListedPage(page, preview.file_with(page.url))
        url = url or page.url
    else:
        result = explainer.why_not_listed(path, url)
        if result and not url:
            url = result.url

    steps = explainer.answers.steps(url) if url else []
    if not _are_worth_showing(steps, has_listed_file=page is not None and path is not None):
        steps = []

    if result:
        return Explanation(result, steps)
    if steps:
        return Explanation(_skip_for_response(steps[0]), steps)
    root = folder_name(site.settings.root)
    if "://" in target:
        raise UsageError(
            f"No file in {root} is served at {target}, and none of the host's rules matches it. "
            "Check the URL and the root."
        )
    raise UsageError(f"There is no {target} in {root}. Name a file there or its URL, or give another --root.")


def _path_and_url(site: Site, target: str) -> tuple[bytes | None, str]:
    """Return the target's path in the site and its URL.

    The path is None if the target has no file. The URL is "" if the target was given as the path of a file or folder.
    """
    url = resolve(target) if "://" in target else None
    if not url:
        path = path_for_argument(site, target)
        if path is not None:
            return path, ""
        base_url = site.settings.base_url
        url = resolve(f"./{target.lstrip('/')}", base_url) or base_url
    return path_for_url(site, url), url


def _find_listed_page(preview: Preview, path: bytes | None, url: str) -> Page | None:
    """Return the listed page that has this path. An extra URL has no path, so it is found by its URL."""
    for page in preview.pages(preview.site.part_ranges_with(path)):
        if page.path == path and (path or page.url == url):
            return page
    return None


def _are_worth_showing(steps: list[Step], has_listed_file: bool) -> bool:
    """Return whether the host's responses tell the user something new.

    They do if there is a redirect, if one of the host's rules matches, or if the URL of a listed file gets a 404.
    """
    if len(steps) != 1:
        return bool(steps)
    response = steps[0].response
    if response.place or response.is_redirect:
        return True
    # The user gave a form of a listed page's URL that this host does not serve.
    return has_listed_file and response.status == 404


def _skip_for_response(step: Step) -> Skip:
    """Return the reason to give for a URL that has no file, but that one of the host's rules matches."""
    if step.response.is_redirect:
        reason = "redirect"
    elif step.response.is_refusal:
        reason = "refused"
    else:
        reason = "no file"
    return Skip(reason, f"it has no file, and the host answers {describe(step.response)}", path=step.url.encode())


def compared_content(site: Site, path: bytes) -> list[str]:
    """Return, as lines for people to read, the content that goes into the fingerprint of the file at this path."""
    from fsmap.pages.html import content_lines  # This loads the HTML parser, which is slow to import.

    if not site.tree.is_file(path):
        return ["nothing, since it has no file"]
    markup = site.markup_at(path) if html_stem(path) else None
    if markup is None:
        return ["every byte of the file, apart from carriage returns"]

    lines = []
    for kind, texts in content_lines(markup, path, site.wanted.selectors).items():
        if kind != "linked":
            lines += [f"{kind}: {text}" for text in texts]
    return lines
