"""What is ignored by default: files that look like pages and are not. `!` in an ignore file brings any back."""

from collections.abc import Iterable

from fsmap.rules.patterns import Pattern, parse_pattern

_HIDDEN = (".*", "node_modules/", "bower_components/")
_LITTER = (
    *("lost+found/", "__MACOSX/", "Network Trash Folder/", "$RECYCLE.BIN/", "RECYCLER/", "System Volume Information/"),
    *("@eaDir/", "\\#recycle/", "\\#snapshot/", "@Recycle/", "@Recently-Snapshot/"),  # Synology and QNAP
    *("_vti_*/", "~$*"),  # FrontPage, and Office's lock files
    *("*.sync-conflict-*", "*conflicted copy*"),  # Syncthing; Dropbox and Nextcloud
)
_APP_SHELLS = (
    *("/200.html", "/__spa-fallback.html", "/index.csr.html", "/_shell.html"),  # Nuxt, React Router, Angular, TanStack
    *("/_not-found.html", "/_not-found/", "/_global-error.html", "/_global-error/"),  # Next.js
    *("/+not-found.html", "/_sitemap.html"),  # Expo
    *("/offline-plugin-app-shell-fallback/", "/_gatsby/"),
)
_ERROR_PAGES = ("/403/", "/404/", "/500/", "/403.html", "/500.html", "/50x.html")
_LANGUAGES = (
    "af|am|ar|az|be|bg|bn|bs|ca|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|gu|he|hi|hr|hu|hy|id|is|it|ja|ka|kk|km|kn|ko|"
    "lt|lv|mk|ml|mn|mr|ms|mt|my|nb|ne|nl|nn|no|pa|pl|pt|ro|ru|si|sk|sl|sq|sr|sv|sw|ta|te|th|tl|tr|uk|ur|uz|vi|zh"
)
_LANGUAGE_FOLDER = rf"(?:{_LANGUAGES})(?:[-_](?:[A-Za-z]{{2}}|[A-Za-z]{{4}}|\d{{3}}))?/".encode()
_ROUTE_PARAMETER = rb"\[{1,2}(?:\.\.\.)?[a-z_]\w+\]{1,2}"  # but not `[Archive]` or `[2024]`, which people write
_HEX = "[0-9a-f]"
_VERIFICATION_PAGES = (
    f"/google{_HEX * 16}.html",
    f"/yandex_{_HEX * 16}.html",
    f"/naver{_HEX * 32}*.html",
    f"/pinterest-{_HEX * 5}.html",
    "/baidu_verify_*.html",
    "/ByteDanceVerify.html",
    "/BingSiteAuth.xml",
)


def default_patterns(stem: str, indexnow_key: str | None) -> list[Pattern]:
    own_files = [f"{stem}.xml", f"{stem}-*.xml", f"{stem}-*.xml.gz", *[f"{indexnow_key}.txt"] * bool(indexnow_key)]
    route_file, route_folder = _parsed(["*", "*/"])
    return [
        *_parsed([*_HIDDEN, *_LITTER, *_APP_SHELLS, "404.html", *_ERROR_PAGES]),
        *(each._replace(text=f"/LANGUAGE{each.text}", folder_regex=_LANGUAGE_FOLDER) for each in _parsed(_ERROR_PAGES)),
        route_file._replace(text="[parameter].html", name_regex=_ROUTE_PARAMETER + rb"\.html", needle=b"/["),
        route_folder._replace(text="[parameter]/", name_regex=_ROUTE_PARAMETER, needle=b"/["),
        *(each._replace(text="site-verification pages") for each in _parsed(_VERIFICATION_PAGES)),
        *(each._replace(text="fsmap's own files") for each in _parsed(own_files)),
    ]


def _parsed(texts: Iterable[str]) -> list[Pattern]:
    return [pattern for text in texts if (pattern := parse_pattern(text, "a default"))]
