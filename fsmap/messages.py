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
    """A message as the user reads it, with the first few of the places that have its fault.

    It is a string, since the Python API and the JSON give warnings and hints as text.
    """

    message: Message
    topic: str  # the text without the places
    places: Sequence[str]
    total: int  # how many places there are, of which `places` may hold only the first

    def __new__(cls, message: Message, topic: str, places: Sequence[str] = (), total: int = 0) -> Self:
        total = max(total, len(places))
        notice = super().__new__(cls, f"{topic}: {some(places, total)}" if places else topic)
        notice.message, notice.topic, notice.places, notice.total = message, topic, places, total
        return notice

    def __reduce__(self) -> tuple[object, ...]:
        return Notice, (self.message, self.topic, self.places, self.total)


BY_NAME: dict[str, Message] = {}


def unmuted(notices: Iterable[Notice], mute: Collection[str]) -> list[Notice]:
    return [notice for notice in notices if notice.message.name not in mute]


def _warning(name: str, words: str) -> Message:
    return BY_NAME.setdefault(name, Message(name, True, words))


def _hint(name: str, words: str) -> Message:
    return BY_NAME.setdefault(name, Message(name, False, words))


# Files and pages
UNREADABLE_FILE = _warning("unreadable-file", "Left out as unreadable (mend the permissions, or exclude it)")
SPECIAL_FILE = _warning("special-file", "Left out because it is not an ordinary file (delete or exclude it)")
DANGLING_LINK = _warning("dangling-link", "Left out because the link leads nowhere (mend or delete it)")
URL_TOO_LONG = _warning("url-too-long", "Left out for a URL of 2,048 characters or more (shorten the path)")
DUPLICATE_URL = _warning("duplicate-url", "Left out because another file has the same URL (rename or exclude one)")
OTHER_DOCUMENTS = _hint(
    "other-documents", "Files that end in .{ext} are not listed (if they are pages, use --ext +{ext})"
)
LARGE_PAGE = _hint(
    "large-page", "Only the first 2 MB of a page are inspected, which is all that Google reads (split or exclude it)"
)
SAME_CONTENT = _hint(
    "same-content",
    "Listed pages that have the same content as another (exclude each, or give it a canonical link to the other)",
)
PAGE_FRAGMENT = _hint(
    "page-fragment",
    "Listed files with no html, title or body tag, which may be parts of other pages (if so, exclude them)",
)
LINKED_PAGES = _hint(
    "linked-pages",
    "Many pages are links to other files of the site, so the same content is listed at several URLs. To list only "
    "the originals, use --symlinks none",
)
MISSING_FOLDER = _warning(
    "missing-folder", "{flag} names a folder that is missing or ignored (give its path from the root)"
)
PRIVATE_MODE = _hint(
    "private-mode", "Left out because the web server cannot read it (if it is public, run chmod o+rX on it)"
)
PRIVATE_PASSWORD = _hint(
    "private-password", "Left out a folder that has an .htpasswd (if it is public, bring it back with a !pattern)"
)
PRIVATE_GITIGNORE = _hint(
    "private-gitignore",
    "Left out because git ignores it, and the repository is what is deployed (if a build makes it, bring it back with "
    "a !pattern)",
)
JEKYLL_MARKDOWN = _hint(
    "jekyll-markdown",
    "GitHub Pages will make pages from these Markdown files, and they are not listed (to list them, run Jekyll "
    "yourself, and then fsmap on its output)",
)

# Settings
GUESS_CONFLICT = _hint("guess-conflict", "{conflict}")
UNKNOWN_MUTE = _hint("unknown-mute", "No warning or hint has this name, so remove it from --mute")

# Ignore rules and robots.txt
UNUSED_EXCLUDE_FLAG = _warning(
    "unused-exclude-flag", "An --exclude matches nothing (patterns start from the root, as in .gitignore)"
)
UNUSED_EXCLUDE = _hint(
    "unused-exclude",
    "An exclude in the settings file matches nothing. If its page is gone, remove it; otherwise mend it (patterns "
    "start from the root, as in .gitignore)",
)
PATTERN_SPACE = _warning("pattern-space", "As in git, a space at a pattern's start is part of the name (remove it)")
ROBOTS_ENCODING = _warning(
    "robots-encoding", "Disregarded robots.txt, since crawlers cannot read UTF-16 (save it as UTF-8)"
)
ROBOTS_TOO_LONG = _warning(
    "robots-too-long", "Read only the first 1 MB of robots.txt, and crawlers may stop at half of that (shorten it)"
)
ROBOTS_BELOW_TOP = _warning(
    "robots-below-top",
    "Disregarded robots.txt, since crawlers read only {origin}/robots.txt (use --exclude for its rules, and "
    "--no-obey-robots to quiet this)",
)
ROBOTS_LINE = _hint("robots-line", "robots.txt does not name the sitemap. Use --robots-line, or add this line: {line}")
ROBOTS_LINE_ELSEWHERE = _hint(
    "robots-line-elsewhere",
    "--robots-line writes nothing, since crawlers read only {base_url}/robots.txt, which is above the base URL. Add "
    "this line there: {line}",
)
ROBOTS_FORBIDS_SITEMAP = _hint(
    "robots-forbids-sitemap",
    "robots.txt:{line} forbids {file} itself, so crawlers may not read it. Remove that line, or add: Allow: "
    "/{name}*.xml*",
)

# Canonical links
CANONICAL_CONFLICT = _warning(
    "canonical-conflict", "Disregarded canonical links that name different URLs, as Google does (keep one)"
)
CANONICAL_MISSPELT = _warning(
    "canonical-misspelt",
    "Listed a page at its own URL, since its canonical link spells that in a way that a server does not answer, or "
    "redirects (mend the link)",
)
CANONICAL_OTHER_SITE = _warning(
    "canonical-other-site",
    "Most canonical links name {origin}, so their pages are left out. If the site is served there, use it in "
    "--base-url. If not, rebuild the site with its real address, or use --no-obey-canonical",
)
CANONICAL_ONE_PAGE = _warning(
    "canonical-one-page",
    "Most pages name {target} as their canonical, so they are left out, and search engines may drop them too. The "
    "template is at fault: make each page name itself. Until then, --no-obey-canonical lists them",
)
CANONICAL_SHARED = _hint(
    "canonical-shared",
    "Left out many pages that name {target} as their canonical. If they are pages in their own right, make each name "
    "itself",
)
CANONICAL_HTTP = _hint(
    "canonical-http",
    "Read canonical links that name this site with http as though they said https (mend the links)",
)
CANONICAL_NO_FILE = _hint(
    "canonical-no-file",
    "Left out pages whose canonical link names an address that no file here has. Unless that is built apart, mend "
    "the links",
)

CANONICAL_REDIRECTED = _hint(
    "canonical-redirected",
    "Listed pages at the address that the host serves, since their canonical links name one that it redirects or "
    "does not serve (mend the links)",
)
CANONICAL_STYLE = _hint(
    "canonical-style",
    "Listed pages as their canonical links spell them, and not by --file-urls {file_urls}. Make the two agree, or "
    "use --no-obey-canonical",
)

# The host
RULE_FILE_UNREAD = _warning(
    "rule-file-unread",
    "Disregarded a host's rule file, so pages that it hides may be listed (mend it, or use --host none)",
)
UNREADABLE_HTACCESS = _warning(
    "unreadable-htaccess",
    "Left out a folder whose .htaccess may ask for a login (make that file readable, UTF-8 and under 4 MB, or exclude "
    "the folder)",
)
RULE_SYNTAX = _warning(
    "rule-syntax", "Cannot parse part of a host's rule file, so its pages may be listed wrongly (mend it)"
)
RULE_PATTERN = _hint(
    "rule-pattern", "A pattern with look-around, a back-reference or the like drops nothing (exclude its pages)"
)
RULE_TAKES_ALL = _hint(
    "rule-takes-all",
    "Disregarded {place}, which would leave out every page. It may be for a staging site, a preview or another "
    "server (set --host to obey it, or --host none to quiet this)",
)
MAYBE_PRIVATE = _hint(
    "maybe-private",
    "Listed, though the host may refuse it under a condition that fsmap cannot settle (exclude it if so)",
)
UNFORCED_REDIRECT = _hint(
    "unforced-redirect",
    "Listed, though a redirect matches it: that beats a file on Cloudflare, but not on Netlify (set --host)",
)
IGNORED_RULE = _hint("ignored-rule", "{host} ignores a line of a rule file, and so does fsmap (mend or remove it)")
RULE_MOVES_BASE = _hint(
    "rule-moves-base",
    "Disregarded {place}, which sends the base URL itself to {origin}. If the site is served there, use that in "
    "--base-url",
)
RULES_IN_CODE = _hint(
    "rules-in-code",
    "Cannot read rules that are code, so pages that they redirect may be listed (after a deploy, --ask-server sees "
    "them)",
)
BULK_REDIRECTS_MISSING = _hint(
    "bulk-redirects-missing",
    "Found no file at bulkRedirectsPath, so pages that it redirects may be listed (make it before running fsmap)",
)
NETLIFY_CAPITALS = _hint(
    "netlify-capitals",
    "Netlify sends an address with capitals to lower case, so crawlers may meet a redirect (give the pages "
    "lower-case names)",
)
CLOUDFLARE_FUNCTIONS = _hint(
    "cloudflare-functions",
    "Listed pages in /functions/, which Cloudflare Pages never uploads, although Workers does (on Pages, rename "
    "the folder)",
)
STYLE_OVERRULED = _hint(
    "style-overruled",
    "Listed pages as --{setting} {usual} would, since by its own settings {host} does not serve them as "
    "--{setting} {given} spells them (remove that setting, or change the host's)",
)
STYLE_UNUSUAL = _hint(
    "style-unusual",
    "Listed pages as --{setting} {given} asks, but unless it is set up for that, {host} serves them as "
    "--{setting} {usual} (if it is not, remove that setting)",
)
SITEMAP_NOT_SERVED = _hint(
    "sitemap-not-served",
    "Crawlers will not get {name}, since by {place} the host {action}. Remove that rule, or make an exception for "
    "the sitemap",
)
FIREBASE_NO_SITE = _hint(
    "firebase-no-site",
    "Disregarded firebase.json, since none of its sites has the root as its public folder (check both)",
)
SERVER_NO_VERDICT = _warning(
    "server-no-verdict",
    "The server gave no verdict on some URLs, so none was left out for it (check the server, and run again)",
)
SERVER_FIREWALL = _warning(
    "server-firewall",
    "Stopped asking the server, which answers 403 to one URL after another, as a firewall does. None was left out "
    "for that (let this machine and the user agent `fsmap` through)",
)
SERVER_GAVE_UP = _warning(
    "server-gave-up", "Stopped asking the server after {requests} requests in a row without a verdict"
)

# Extra URLs
EXTRA_URL_OUTSIDE = _warning("extra-url-outside", "Left out an extra URL that is not under {base} (mend or remove it)")
EXTRA_URL_TOO_LONG = _warning("extra-url-too-long", "Left out an extra URL of 2,048 characters or more (shorten it)")
EXTRA_URL_LEFT_OUT = _warning(
    "extra-url-left-out", "Left out an extra URL for the reason `{reason}` (remove it from the list)"
)
EXTRA_URL_IGNORED = _hint(
    "extra-url-ignored", "Left out an extra URL whose file is ignored (remove it, or the pattern)"
)

EXTRA_URL_BARE_WORD = _hint(
    "extra-url-bare-word", "Left out of the extra URLs as a title or a total (if it is a page, start it with /)"
)

# Old addresses
BROKEN_ADDRESSES = _hint(
    "broken-addresses", "{subject}: {examples}. Name in --gone those that are meant to go. To mend the rest, run: {fix}"
)
ADDRESSES_UNCHECKED = _hint("addresses-unchecked", "Did not check the addresses that left the sitemap. {error}")
NOTHING_PUBLISHED = _hint(
    "nothing-published",
    "Found no sitemap that was published, so a page that has gone may be missed. Name the live site or the last "
    "release with --previous.",
)
ADDRESS_OUTSIDE = _hint("address-outside", "Cannot judge an address that is not under {base} (check the base URL)")
REDIRECT_CHAIN = _hint("redirect-chain", "An address takes several redirects (send it straight to the end)")
TEMPORARY_REDIRECT = _hint(
    "temporary-redirect",
    "A page has moved by a temporary redirect, so search engines may keep its old address (use 301)",
)
REDIRECT_LACKS_BASE = _hint(
    "redirect-lacks-base", "A redirect leads outside {base}, to a path that exists under it (add the base path)"
)
NOT_MENDED = _hint("not-mended", "Offered no redirect that would fail or do harm, so redirect these yourself")
OVER_HOST_LIMIT = _warning(
    "over-host-limit", "Wrote no rules, since they would pass {host}'s limit of {limit}. Use wildcards, or --stubs."
)

# Dates
IMPOSSIBLE_DATE = _warning(
    "impossible-date", "Disregarded a date before 1990 or over a day ahead (mend the date, or the clock)"
)
UNREADABLE_DATE = _warning("unreadable-date", "Cannot read the page's own date (write it like 2024-01-08)")
SHALLOW_CLONE = _warning(
    "shallow-clone",
    "The clone is shallow, so git cannot date these pages (run `git fetch --unshallow`, or set fetch-depth: 0)",
)
NOTHING_COMMITTED = _warning(
    "nothing-committed",
    "No page has a date, since none is committed as it is (for a generated site use --lastmod content)",
)
MANY_DATES_MOVED = _hint(
    "many-dates-moved",
    "The dates of most pages move ({moved:,}). `fsmap diff --show-content`, run before the build, shows what differs "
    "and what to name in --content-ignore. For a deploy that changes only the look, use --keep-dates. To take the "
    "dates back, give --restore-dates the earlier sitemap.",
)
IGNORE_ONE_ELEMENT = _hint(
    "ignore-one-element",
    "One element is all that differs in most of these pages. If that is no edit, put this line into fsmap.toml: "
    "content-ignore = {setting}",
)
NO_OLD_PAGES = _hint(
    "no-old-pages",
    "Found no earlier version of some pages ({pages:,}), so cannot show what differs. Name the folder of the last "
    "release, or the live site's address, with --against.",
)
OLD_PAGES_NOT_FETCHED = _hint(
    "old-pages-not-fetched",
    "Cannot show what differs in some pages ({pages:,}), since fsmap asks the live site for {most} at most, and stops "
    "at an error. For all of them, name the folder of the last release with --against.",
)
KEEP_DATES_UNUSED = _hint("keep-dates-unused", "--keep-dates does nothing, since it is for --lastmod content.")

# Earlier sitemaps
PREVIOUS_UNREAD = _warning("previous-unread", "Disregarded a previous sitemap: {fault}")
PREVIOUS_PART_UNREAD = _warning("previous-part-unread", "Disregarded a part of the previous sitemap: {fault}.")
PREVIOUS_DAMAGED = _hint("previous-damaged", "Read only what is whole of an earlier sitemap: {fault}.")
PREVIOUS_SKIPPED = _hint("previous-skipped", "Went by the sitemap that was last written here: {fault}")
PREVIOUS_MISSING = _hint(
    "previous-missing",
    "--previous leads to no sitemap: there is none at {location}. Check its spelling, unless this is the first deploy.",
)
PREVIOUS_OTHER_SITE = _hint(
    "previous-other-site", "The sitemap at {previous_location} lists none of these pages. Check that it is this site's."
)
GENERATOR_OTHER_SITE = _hint(
    "generator-other-site", "Kept no date from {location}, which lists none of these pages. Check the base URL."
)
SAVED_COPY_OTHER_SITE = _hint(
    "saved-copy-other-site",
    "Disregarded the sitemap that was last written here, since it is of another site: {base}. To keep both sites' "
    "dates, give each its own --out or --state-dir.",
)
SAVED_COPY_UNWRITABLE = _warning(
    "saved-copy-unwritable",
    "Cannot save a copy of the sitemap in {folder}: {cause}. Wiping the output folder would lose the pages' dates "
    "(name a writable --state-dir)",
)
REPLACED_WITHOUT_COPY = _hint(
    "replaced-without-copy",
    "Replaced a {name} that another tool wrote, and could keep no copy: {cause}. Name a writable --state-dir.",
)
CACHE_DISCARDED = _hint(
    "cache-discarded", "Discarded the cache, which could not be used ({cause}). If that recurs, check the disk."
)

# The generator's sitemap, and other sitemaps
INDEX_LOSES_SITEMAPS = _hint(
    "index-loses-sitemaps",
    "The replaced index named sitemaps that are not here, and the new one does not. Name each with --extra-sitemap, or "
    "give it a Sitemap: line in robots.txt",
)
OTHER_INDEX = _hint(
    "other-index",
    "Another index stays published, and indexes cannot nest. Delete it, or give it a Sitemap: line of its own in "
    "robots.txt",
)
OTHER_SITEMAPS = _hint(
    "other-sitemaps", "Other sitemaps stay published. Delete them, or name them with --extra-sitemap"
)
NESTED_INDEX = _warning(
    "nested-index", "--extra-sitemap names an index, and indexes cannot nest (name its parts instead)"
)
OUT_INSIDE_ROOT = _warning(
    "out-inside-root",
    "--out is inside the root, so the sitemap is served under /{folder}/, and {sitemap_url} and its parts answer "
    "404. Leave --out away, since a sitemap can list only what lies under its own folder. If the files are copied "
    "to the top later, exclude {pattern}/",
)
SITEMAP_MODE = _hint(  # the mode of a file that was already there may be the owner's choice
    "sitemap-mode-kept",
    "Other users can read the pages but not {name}, so the server may answer 403. Run chmod o+r on {start}*.xml*, "
    "and fsmap will keep that mode.",
)
THEME_NEEDS_LIST = _hint(
    "theme-needs-list",
    "The theme reads sitemap.xml for instant navigation and its version switcher, and cannot read an index. Remove "
    "the setting that asks for one, or give fsmap's sitemap another --name.",
)

# Translations, videos and news
LOCALE_CODE = _warning("locale-code", "--locales: {fault}. A folder keeps its name with CODE=FOLDER")
HREFLANG_CODE = _warning("hreflang-code", "Left out an hreflang link with a bad code (mend it)")
HREFLANG_TWO_PAGES = _warning(
    "hreflang-two-pages", "Left out the hreflang links of a page that gives one language two pages (mend its links)"
)
HREFLANG_CONFLICT = _warning(
    "hreflang-conflict", "Left out the hreflang links of pages that contradict each other (give each language one page)"
)
HREFLANG_OWN_LANGUAGE = _warning(
    "hreflang-own-language",
    "Left out the hreflang links of a page whose own language is unknown (add a link to the page itself)",
)
HREFLANG_NOT_LISTED = _hint(
    "hreflang-not-listed", "Left out an hreflang link to a page that is not listed (`fsmap explain URL` says why)"
)
X_DEFAULT_CONFLICT = _warning(
    "x-default-conflict",
    "Left out x-default where the translations of a page name different ones (give them all the same)",
)
X_DEFAULT_SHARED = _hint(
    "x-default-shared",
    "Left out an x-default that cannot link back, since it serves other pages too (name one of the translations)",
)
VIDEO_INCOMPLETE = _warning("video-incomplete", "Left out a video that has no {field} (give {fix})")
NEWS_DATE = _warning("news-date", "Cannot read when an article was published (write it like 2024-01-08)")
NEWS_TITLE = _warning("news-title", "Left out of the news an article with no title (give it one)")
NEWS_LANGUAGE = _warning(
    "news-language", 'Left out of the news an article with no language (give it one, as in <html lang="en">)'
)
NEWS_TOO_MANY = _hint(
    "news-too-many", "The last two days have more articles than one news sitemap may hold. It lists the newest."
)
NEWS_NO_ARTICLES = _hint(
    "news-no-articles",
    "--news found no article, so the news part only names another page. An article has an article:published_time "
    "meta tag, or datePublished in its JSON-LD.",
)

# `fsmap watch`
WATCH_NO_EVENTS = _warning(
    "watch-no-events", "Cannot use file events ({cause}), so scanning on a timer. {fix} use --poll."
)
WATCH_SHRUNK = _warning(
    "watch-shrunk", "Over half the URLs are gone. That will be published after {seconds} quiet seconds."
)
WATCH_NO_PAGES = _warning("watch-no-pages", "{error} Waiting for pages.")
WATCH_FAILED = _warning("watch-failed", "{error} The watch will try again.")

WATCH_LOCKED = _warning("watch-locked", "{text}")
WATCH_SETTINGS = _warning("watch-settings", "{error} The watch keeps its earlier settings until that is mended.")

# `fsmap notify` and `fsmap report`
NOTIFY_NO_KEY = _hint("notify-no-key", "Without --indexnow-key, the changes in {log} are not sent.")
NOTIFY_DAMAGED_LINE = _warning(
    "notify-damaged-line", 'Kept what is not a line of UTF-8 JSON with a full "url" (mend or delete it)'
)
NOTIFY_OTHER_SITE = _warning("notify-other-site", "Dropped from the log, since the key speaks only for {base_url}")
REPORT_EXPOSED = _warning(
    "report-exposed",
    "{path} is inside {folder}, so it may be published, and it names the pages that are left out. Delete it before "
    "you deploy, or write it elsewhere with --to.",
)

# `fsmap init`
INIT_UNPARSED_FILE = _warning(
    "init-unparsed-file", "Guessed without {path}, which cannot be parsed ({problem}). Check the guesses."
)
INIT_BAD_ADDRESS = _warning("init-bad-address", "Guessed without {source}: {text!r} is not a site's address.")
INIT_CANONICALS = _warning(
    "init-canonicals",
    "The pages' canonical links name {url}, so a build would leave those pages out. Make them name the base URL, or "
    "add obey-canonical = false to fsmap.toml.",
)
INIT_BUILD_FAILS = _warning("init-build-fails", "The first build would fail: {error}")
INIT_NOT_BUILT = _hint(
    "init-not-built",
    "{root} is not built yet, so the guesses are made without its pages and its sitemap. For better ones, build the "
    "site, delete fsmap.toml and run init again.",
)
INIT_OTHER_CONFIG = _hint(
    "init-other-config", "FSMAP_CONFIG names {named}, so fsmap.toml will not be read until you unset that."
)
INIT_UNREAD_FILE = _warning("init-unread-file", "Guessed without {path}. {error}")
