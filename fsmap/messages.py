"""Every warning and hint, with its name and its words.

A warning is for a certain fault, and fails `--strict`. A hint is for a likely one.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

from fsmap.wording import some


class Message(NamedTuple):
    """One kind of warning or hint. Call it to fill in its words."""

    name: str
    is_warning: bool
    words: str  # a format string

    def __call__(self, places: Sequence[str] = (), total: int = 0, /, **fields: object) -> "Notice":
        return Notice(self, self.words.format(**fields), places, total)


class Notice(str):
    """A message as the user reads it, with the first few of the files or URLs that it is about.

    It is a string, since the Python API and the JSON give warnings and hints as text.
    """

    message: Message
    topic: str  # the text without the places
    places: Sequence[str]
    total: int  # how many places there are, of which `places` may hold only the first few

    def __new__(cls, message: Message, topic: str, places: Sequence[str] = (), total: int = 0) -> Self:
        total = max(total, len(places))
        text = f"{topic}: {some(places, total)}" if places else topic
        notice = super().__new__(cls, text)
        notice.message = message
        notice.topic = topic
        notice.places = places
        notice.total = total
        return notice

    def __reduce__(self) -> tuple[object, ...]:
        return Notice, (self.message, self.topic, self.places, self.total)


BY_NAME: dict[str, Message] = {}


def unmuted(notices: Iterable[Notice], mute: Collection[str]) -> list[Notice]:
    """Return the notices whose names are not in `mute`."""
    return [notice for notice in notices if notice.message.name not in mute]


def _warning(name: str, words: str) -> Message:
    return BY_NAME.setdefault(name, Message(name, True, words))


def _hint(name: str, words: str) -> Message:
    return BY_NAME.setdefault(name, Message(name, False, words))


# Files and pages
UNREADABLE_FILE = _warning(
    "unreadable-file", "Left out because it cannot be read (fix its permissions, or delete or exclude it)"
)
URL_TOO_LONG = _warning("url-too-long", "Left out because its URL has 2,048 characters or more (shorten it)")
DUPLICATE_URL = _warning("duplicate-url", "Left out because another file has the same URL (rename or exclude one)")
MISSING_FOLDER = _warning(
    "missing-folder", "{flag} names a folder that is missing or excluded (give its path from the root)"
)
OTHER_DOCUMENTS = _hint(
    "other-documents", "Files that end in .{ext} are not listed (if they are pages, use --ext +{ext})"
)
LARGE_PAGE = _hint(
    "large-page", "A page is over 2 MB. Google reads no further, and nor does fsmap (split or exclude it)"
)
SAME_CONTENT = _hint(
    "same-content",
    "Some listed pages are duplicates of others (exclude each copy, or give it a canonical link to the original)",
)
PAGE_FRAGMENT = _hint(
    "page-fragment",
    "The sitemap lists files with no html, title or body tag. If they are only parts of other pages, exclude them",
)
LINKED_PAGES = _hint(
    "linked-pages",
    "Many pages are symlinks to other pages, so the same content is listed at several URLs. To list only the "
    "originals, use --symlinks none",
)
PRIVATE_MODE = _hint(
    "private-mode", "Left out because the web server cannot read it (if it is public, run chmod o+rX on it)"
)
PRIVATE_FILES = _hint(
    "private-files",
    "Left out as private, because it has an .htpasswd or git ignores it (if it is public, add !/its/path to "
    ".sitemapignore)",
)
JEKYLL_MARKDOWN = _hint(
    "jekyll-markdown",
    "GitHub Pages will make pages from these Markdown files, and they are not listed (to list them, run Jekyll "
    "yourself, and then fsmap on its output)",
)

# Settings
GUESS_CONFLICT = _hint("guess-conflict", "{conflict}")
UNKNOWN_MUTE = _hint("unknown-mute", "No warning or hint has this name, so remove it from --mute")
URL_STYLE = _hint(
    "url-style", "--{setting} {given} does not match {conflict}. Remove that setting, or change the site to match it"
)

# Ignore rules and robots.txt
UNUSED_EXCLUDE_FLAG = _warning(
    "unused-exclude-flag", "An --exclude matches nothing (patterns start from the root, as in .gitignore)"
)
UNUSED_EXCLUDE = _hint(
    "unused-exclude",
    "An exclude in the settings file matches nothing. If its page is gone, remove it; otherwise fix it (patterns "
    "start from the root, as in .gitignore)",
)
PATTERN_SPACE = _warning(
    "pattern-space", "A pattern starts with a space, which counts as part of the file name (remove the space)"
)
ROBOTS_UNREADABLE = _warning(
    "robots-unreadable",
    "Crawlers cannot read all of robots.txt, and nor can fsmap, because it is {fault} (save it as UTF-8, under 500 kB)",
)
ROBOTS_BELOW_TOP = _warning(
    "robots-below-top",
    "Ignored robots.txt, because the base URL has a path and crawlers read only {origin}/robots.txt (to leave its "
    "pages out, use --exclude; --no-obey-robots then silences this warning)",
)
ROBOTS_LINE = _hint("robots-line", "{problem} add this line: {line}")

# Canonical links
CANONICAL_CONFLICT = _warning(
    "canonical-conflict",
    "Ignored a page's canonical links, as Google does, because they name different URLs (keep one)",
)
CANONICAL_MISSPELT = _warning(
    "canonical-misspelt",
    "A page's canonical link differs from its URL only in capitals, slashes or an ending like .html. The sitemap "
    "lists the page's real URL (make the link match it)",
)
CANONICAL_OTHER_SITE = _warning(
    "canonical-other-site",
    "Most canonical links name {origin}, so their pages are left out. If the site is served there, use it in "
    "--base-url. If not, rebuild the site with its real address, or use --no-obey-canonical",
)
CANONICAL_ONE_PAGE = _warning(
    "canonical-one-page",
    "Most pages name {target} as their canonical, so they are left out, and search engines may drop them too. Fix "
    "the template so that each page's canonical link is its own URL. Until then, --no-obey-canonical lists them",
)
CANONICAL_SHARED = _hint(
    "canonical-shared",
    "Left out many pages that name {target} as their canonical. If they are not copies of it, point each "
    "page's canonical link at its own URL",
)
CANONICAL_NO_FILE = _hint(
    "canonical-no-file",
    "Left out pages whose canonical link names a URL that has no file here (unless another program serves it, fix "
    "the links)",
)
CANONICAL_REDIRECTED = _hint(
    "canonical-redirected",
    "A canonical link names a URL that the site redirects or does not serve, so the sitemap has the URL that works "
    "(fix the link)",
)

# The host
RULE_SYNTAX = _warning(
    "rule-syntax",
    "Cannot read all of a host's rule file, so the wrong pages may be listed (fix it, or use --host none)",
)
UNREADABLE_HTACCESS = _warning(
    "unreadable-htaccess",
    "Left out a folder whose .htaccess cannot be read, and may require a login (make that file readable, UTF-8 and "
    "under 4 MB, or exclude the folder)",
)
IGNORED_RULE = _hint("ignored-rule", "{host} ignores a line of a rule file, and so does fsmap (fix or remove it)")
RULE_NOT_CHECKED = _hint(
    "rule-not-checked",
    "Cannot check some of the host's rules, so pages that they redirect may be listed (exclude those pages, or use "
    "--ask-server after a deploy)",
)
RULE_TAKES_ALL = _hint(
    "rule-takes-all",
    "Ignored {place}, which would leave out every page. It may be for a staging site, a preview or another server "
    "(set --host to obey it, or --host none to ignore it without this hint)",
)
RULE_MOVES_BASE = _hint(
    "rule-moves-base",
    "Ignored {place}, which redirects the whole site to {origin}. If the site is served there, put that URL in "
    "--base-url",
)
MAYBE_PRIVATE = _hint(
    "maybe-private",
    "The sitemap lists a page to which a host rule may deny access, on a condition that fsmap cannot check (if it "
    "is private, exclude it)",
)
UNFORCED_REDIRECT = _hint(
    "unforced-redirect",
    "The sitemap lists a page that a redirect matches. Cloudflare would redirect it, and Netlify would serve the "
    "file (name your host with --host)",
)
NETLIFY_CAPITALS = _hint(
    "netlify-capitals",
    "Netlify redirects a URL with capital letters to lower case, so crawlers may meet a redirect (give the pages "
    "lower-case names)",
)
CLOUDFLARE_FUNCTIONS = _hint(
    "cloudflare-functions",
    "The sitemap lists pages in /functions/, a folder that Cloudflare Pages never uploads (rename it, unless you "
    "deploy to Workers)",
)
FIREBASE_NO_SITE = _hint(
    "firebase-no-site",
    "Ignored firebase.json, since none of its sites has this root as its public folder (check the root, and "
    '"public" in that file)',
)
SERVER_NO_VERDICT = _warning(
    "server-no-verdict",
    "The server failed to answer for some URLs, so they stay in the sitemap unchecked. After {requests} failures in "
    "a row, fsmap stops asking (check the server, and run again)",
)
SERVER_FIREWALL = _warning(
    "server-firewall",
    "Stopped asking the server, which answers 403 to every URL, as a firewall does. Those URLs stay in the sitemap "
    "(let this machine and the user agent `fsmap` through)",
)

# Extra URLs
EXTRA_URL_LEFT_OUT = _warning("extra-url-left-out", "Left out an extra URL (fix it, or remove it from the list)")
EXTRA_URL_IGNORED = _hint("extra-url-ignored", "Ignored a line of the extra URLs (fix it, or remove it from the list)")

# Old URLs
BROKEN_ADDRESSES = _hint(
    "broken-addresses",
    "{subject}: {examples}. If one is meant to be gone, name it in --gone. To redirect the rest, run: {fix}",
)
ADDRESSES_UNCHECKED = _hint(
    "addresses-unchecked", "Could not check whether the URLs that left the sitemap still work. {error}"
)
NOTHING_PUBLISHED = _hint(
    "nothing-published",
    "Found no published sitemap, so cannot tell which pages have been removed. Name the live site or the last "
    "release with --previous.",
)
ADDRESS_OUTSIDE = _hint("address-outside", "Cannot check a URL that is not under {base} (check the base URL)")
REDIRECT_CHAIN = _hint(
    "redirect-chain",
    "An old URL has a chain of redirects, or a temporary one, so search engines may keep it (send it straight to "
    "its page with a 301)",
)
REDIRECT_LACKS_BASE = _hint(
    "redirect-lacks-base",
    "A redirect's target is outside {base}, but that path exists under it (add the base path to the target)",
)
NOT_FIXED = _hint(
    "not-fixed",
    "Made no redirect for these URLs, because it would not work or would break another page (redirect them yourself)",
)
OVER_HOST_LIMIT = _warning(
    "over-host-limit",
    "Wrote no rules, since they would exceed {host}'s limit of {limit}. Write rules with wildcards by hand, or use "
    "--stubs DIR to write redirect pages.",
)

# Dates
IMPOSSIBLE_DATE = _warning(
    "impossible-date", "Ignored a date before 1990 or over a day ahead (fix the date, or the clock)"
)
UNREADABLE_DATE = _warning(
    "unreadable-date", "Cannot read the date that a page gives for itself (write it like 2024-01-08)"
)
SHALLOW_CLONE = _warning(
    "shallow-clone",
    "The clone is shallow, so git cannot date these pages (run `git fetch --unshallow`, or set fetch-depth: 0)",
)
NOTHING_COMMITTED = _warning(
    "nothing-committed",
    "No page has a date, since every page is untracked or has uncommitted changes (for a generated site use "
    "--lastmod content)",
)
MANY_DATES_MOVED = _hint(
    "many-dates-moved",
    "The dates of most pages change ({moved:,}). To see why, and what to put in --content-ignore, run `fsmap diff "
    "--show-content` before the build. For a deploy that changes only the design, use --keep-dates. To get the old "
    "dates back, name the earlier sitemap in --restore-dates.",
)
IGNORE_ONE_ELEMENT = _hint(
    "ignore-one-element",
    "In most of these pages, only one element has changed. If that should not change their dates, add this line to "
    "fsmap.toml: content-ignore = {setting}",
)
NO_OLD_PAGES = _hint(
    "no-old-pages", "Cannot show what changed in some pages ({pages:,}), because {cause}. Name {source} with --against."
)
KEEP_DATES_UNUSED = _hint(
    "keep-dates-unused", "--keep-dates has no effect without --lastmod content. Remove the first, or add the second."
)

# Earlier sitemaps
PREVIOUS_UNREAD = _warning("previous-unread", "Ignored {what}: {fault}")
PREVIOUS_DAMAGED = _hint(
    "previous-damaged", "An earlier sitemap is damaged, so only the pages before the damage keep their dates: {fault}."
)
PREVIOUS_SKIPPED = _hint(
    "previous-skipped",
    "Took the old dates from a sitemap on this machine, because another copy cannot be read: {fault}",
)
PREVIOUS_MISSING = _hint(
    "previous-missing",
    "--previous leads to no sitemap: there is none at {location}. Check its spelling, unless this is the first deploy.",
)
PREVIOUS_OTHER_SITE = _hint(
    "previous-other-site",
    "The sitemap at {location} lists none of these pages, so no date is kept from it. Check the base URL, and that "
    "the sitemap is this site's.",
)
SAVED_COPY_OTHER_SITE = _hint(
    "saved-copy-other-site",
    "Ignored the sitemap that was last written here, since it is for another site: {base}. To keep both sites' "
    "dates, give each its own --out or --state-dir.",
)
SAVED_COPY_UNWRITABLE = _warning(
    "saved-copy-unwritable",
    "Cannot save a copy of the sitemap in {folder}: {cause}. Wiping the output folder would lose the pages' dates "
    "(name a writable --state-dir)",
)
REPLACED_WITHOUT_COPY = _hint(
    "replaced-without-copy",
    "Replaced a {name} that another tool wrote, and could not keep a backup: {cause}. Name a writable --state-dir.",
)
CACHE_DISCARDED = _hint(
    "cache-discarded", "Discarded the cache, which could not be used ({cause}). If that happens again, check the disk."
)

# Other sitemaps, and serving
INDEX_LOSES_SITEMAPS = _hint(
    "index-loses-sitemaps",
    "The old sitemap index listed other sitemaps, which the new one does not. Name each with --extra-sitemap, or "
    "give it a Sitemap: line in robots.txt",
)
OTHER_SITEMAPS = _hint(
    "other-sitemaps", "Other sitemaps stay published. Delete them, or give each a Sitemap: line in robots.txt"
)
NESTED_INDEX = _warning(
    "nested-index",
    "--extra-sitemap names a sitemap index, and one index cannot list another (name its sitemaps instead, or give it a "
    "Sitemap: line in robots.txt)",
)
OUT_INSIDE_ROOT = _warning(
    "out-inside-root",
    "--out is inside the root, so the sitemap is written to /{folder}/, but crawlers need it at {sitemap_url}. "
    "Remove --out. Or, if you copy the sitemap there later, exclude {pattern}/",
)
SITEMAP_NOT_SERVED = _hint(
    "sitemap-not-served",
    "Crawlers will not get {name}, because {place} {action}. Remove that rule, or {alternative}",
)
SITEMAP_MODE = _hint(
    "sitemap-mode-kept",
    "Other users can read the pages but not {name}, so the server may answer 403. Run chmod o+r on {start}*.xml*, "
    "and fsmap will keep that mode.",
)
THEME_NEEDS_LIST = _hint(
    "theme-needs-list",
    "sitemap.xml is a sitemap index, which the theme cannot read, so its instant navigation and version switcher may "
    "fail. Give fsmap's sitemap another --name, or remove whichever of these you use: --always-index, --gzip, "
    "--section, --recent, --news, --extra-sitemap.",
)

# Translations, videos and news
LOCALE_CODE = _warning(
    "locale-code", "--locales: {fault}. If the folder's name is not its language code, write CODE=FOLDER"
)
HREFLANG_CODE = _warning("hreflang-code", "Left out an hreflang link whose language code is not valid (fix it)")
HREFLANG_CONFLICT = _warning(
    "hreflang-conflict",
    "Left out hreflang links that contradict each other (give each language, and x-default, one page)",
)
HREFLANG_OWN_LANGUAGE = _warning(
    "hreflang-own-language",
    "Left out the hreflang links of a page whose own language is unknown (add a link to the page itself)",
)
HREFLANG_NOT_LISTED = _hint(
    "hreflang-not-listed", "Left out an hreflang link to a page that is not listed (`fsmap explain URL` says why)"
)
X_DEFAULT_SHARED = _hint(
    "x-default-shared",
    "Left out an x-default link to a page that does not link back (make x-default one of this page's translations)",
)
VIDEO_INCOMPLETE = _warning("video-incomplete", "Left out a video that has no {field} (give {fix})")
NEWS_INCOMPLETE = _warning(
    "news-incomplete", "Left an article out of the news sitemap because it has no {field} (add {example})"
)
NEWS_TOO_MANY = _hint(
    "news-too-many", "The last two days have more articles than one news sitemap may hold. It lists the newest."
)
NEWS_NO_ARTICLES = _hint(
    "news-no-articles",
    "--news found no article. Give each article an article:published_time meta tag, or datePublished in its "
    "JSON-LD. Until then the news sitemap lists one ordinary page, since it may not be empty.",
)

# Single commands
WATCH_NO_EVENTS = _warning(
    "watch-no-events", "Cannot be notified of file changes ({cause}), so scanning on a timer. {fix} use --poll."
)
WATCH_SHRUNK = _warning(
    "watch-shrunk",
    "Over half the URLs are gone. If nothing changes for {seconds} seconds, they will leave the sitemap.",
)
WATCH_NO_PAGES = _warning("watch-no-pages", "{error} Waiting for pages.")
WATCH_FAILED = _warning("watch-failed", "{error} The watch will try again.")
WATCH_LOCKED = _warning("watch-locked", "{text}")
WATCH_SETTINGS = _warning("watch-settings", "{error} The watch keeps its earlier settings until that is fixed.")
NOTIFY_NO_KEY = _hint(
    "notify-no-key", "The changes in {log} are not sent to search engines. To send them, set --indexnow-key."
)
NOTIFY_DAMAGED_LINE = _warning(
    "notify-damaged-line",
    'Could not send a line of the change log, which is not UTF-8 JSON with a full "url" (fix or delete it)',
)
NOTIFY_OTHER_SITE = _warning(
    "notify-other-site",
    "Dropped URLs from the change log, since the IndexNow key is only for {base_url} (give each site its own log)",
)
REPORT_EXPOSED = _warning(
    "report-exposed",
    "{path} is inside {folder}, so it may be published, and it names the pages that are left out. Delete it before "
    "you deploy, or write it elsewhere with --to.",
)
INIT_UNREAD_FILE = _warning("init-unread-file", "Worked out the settings without {source}, so check them. {problem}")
INIT_BUILD_FAILS = _warning("init-build-fails", "The first build would fail: {error}")
INIT_NOT_BUILT = _hint(
    "init-not-built",
    "{root} is not built yet, so the settings were worked out without its pages and its sitemap. For better ones, "
    "build the site, delete fsmap.toml and run init again.",
)
INIT_OTHER_CONFIG = _hint(
    "init-other-config", "FSMAP_CONFIG names {named}, so fsmap.toml will not be read until you unset that."
)
