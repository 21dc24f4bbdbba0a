"""Holds the selectors and labels by which the parts of a page are recognised. This module is only data.

Stored fingerprints depend on each of them. To change what one matches, add another for a new format.
"""

import re

# Where the content is, and what is the theme's

# Generators make ids from titles, so a chapter called "Navigation" has the same id as a theme's menu.
NOT_A_CHAPTER = ":not(section, .section, h1, h2, h3, h4, h5, h6)"
OUTSIDE_ARTICLES = ":not(article *, section *)"
MAIN = "main, [role=main]"
# These ids also go to the empty target of a skip link.
MAIN_BY_ID = f":is(#content, #main):is(div, section, article, td):has(*):not(.section){OUTSIDE_ARTICLES}"
FEATURED = "article:has(h1)"  # Some themes show the newest post above the box with that id.
HEADERS = f":is(header, [role=banner], #header{NOT_A_CHAPTER}){OUTSIDE_ARTICLES}"
FOOTERS = f":is(footer, [role=contentinfo], .footer, .site-footer, #footer{NOT_A_CHAPTER}){OUTSIDE_ARTICLES}"
SCRIPTS_AND_MENUS = (
    f"script, style, noscript, nav, [role=navigation], .navbar, :is(#nav, #navigation){NOT_A_CHAPTER}, "
    ".prev-next, .prev-next-area, .pager, .pagination, .pagination-links"
)
THEME_LINKS = "a:is(.headerlink, [rel~=prev], [rel~=next], .prev, .previous, .next)"
NOT_INLINE = ":not(span, a, code)"  # This rules out most of a page's elements at once, which halves the work.
NEVER_CONTENT = f"{THEME_LINKS}, {NOT_INLINE}:is({SCRIPTS_AND_MENUS})"
DROP_DOWN_MENUS = 'select:is([onchange*=location], :has([value^="/"], [value^="../"], [value^=http]))'
HIDDEN_CONTROLS = "button[hidden], form[hidden]"  # A theme's script shows these, such as "Back to top".
SIDEBARS_WITH_MENUS = "aside:not(article *):has(nav):not(:has(article, h1))"
LINE_NUMBERS = ".linenos"
GUTTERS = "td.gutter"  # These hold the line numbers of code that is laid out as a table.
IN_QUOTES_OR_ITEMS = "blockquote *, figure *, li *"
CARD_FOOTERS = ":is(footer, .footer):not([role], .site-footer, #footer, nav, .navbar)"
SITE_FOOTER_WORDS = re.compile(r"©|\(c\)|copyright|(?:powered|built|made|generated) (?:by|with)", re.IGNORECASE)
BANNERS = (
    "header, [role=banner], #header, [class*=hero i], [class*=banner i], [class*=masthead i], [class*=jumbotron i], "
    "[class*=title i], [class*=header i], [class*=heading i]"
)
MAIN_AND_THEME_AREAS = (
    f"{MAIN}, #main, #content, header, footer, aside, nav, form, dialog, [role], [hidden], [class*=footer i], "
    "[class*=sidebar i], [class*=modal i], [class*=cookie i], [class*=consent i]"
)
STREAMED = '[id*="S:"]:is(div[hidden], table[hidden] *)'
STREAMED_HOLDERS = ('div[hidden][id*="S:"]', "table[hidden]")  # Separate searches are far faster than one.
STREAMED_ID = re.compile(r"(.*)S:([\da-f]+)")

# Links that lead on to other pages

ASIDE = ":is(aside, [role=complementary])"
SIDEBARS = f":is({ASIDE}, div:is([class*=aside i], [class*=sidebar i], [id*=aside i], [id*=sidebar i]))"
LAYOUT_BOXES = frozenset(("div", "section", "article", "main", "body", "header", "footer", "aside"))
PAGER_TAGS = LAYOUT_BOXES | frozenset(("ul", "ol", "li", "p", "span", "table", "tbody", "tr", "td"))
NEVER_AROUND_PAGERS = "pre, code, dl, details, summary, blockquote, h1, h2, h3, h4, h5, h6"
DIRECTIONS = (
    "prev|previous|next|older|newer|earlier|later|précédente?|suivante?|anterior|siguiente|próxim[oa]|precedente|"
    "successivo|vorherige[rs]?|nächste[rs]?|zurück|weiter|vorige|volgende|предыдущ\\w\\w|следующ\\w\\w|"
    "[上下前后後]一[篇页頁章]|[前次]の(?:記事|投稿|ページ)|[前次]へ|이전|다음"
)
PAGER_NOUNS = "posts?|articles?|pages?|chapters?|entry|entries|story|topic|beitrag|artikel|seite|статья|запись|글"
PAGER_LABEL = re.compile(
    rf"\W{{0,9}}(?:(?:{PAGER_NOUNS}|read|up) )?(?:{DIRECTIONS})(?: ?(?:{PAGER_NOUNS}))?(?:\W{{0,9}}$| ?[:\uff1a])",
    re.IGNORECASE,
)
# Two of these arrows are also quotation marks, so they count only if no closing mark follows.
BACK_ARROWS = ("←", "«", "\u2039", "⟵")
CLOSING_QUOTES = re.compile("[»\u203a]")
PAGER_CLASS = re.compile(
    r"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:(?:post)?(?:prev(?:ious)?|next|nav(?:igation)?|pag(?:er|ing|inat(?:ion|or))"
    r"|older|newer){1,2})(?![a-z]|[-_]?(?i:step|js))"
)
DOWNLOAD_SUFFIX = re.compile(r"\.(?![sx]?html?$|php$|aspx?$)[a-z]\w{1,3}$", re.IGNORECASE)
WORD = re.compile(r"\w")
# An author may well write one of the ambiguous labels, so those count only after an article.
RELATED_LABEL = re.compile(
    r"\s*(?:Read (?:next|this next)|Up next|(?:Related|Similar|Recommended) (?:posts|articles|stories|reading)"
    r"|You (?:may|might) also (?:like|enjoy)|相关文章|相关推荐|推荐阅读|関連記事"
    r"|(?P<ambiguous>Related|(?:Recent|Latest|Popular|More|Other) (?:posts|articles|stories)))\W*",
    re.IGNORECASE,
)
LABEL_TAGS = ("h2", "h3", "h4", "h5", "h6")
# These boxes are more likely to be sections of the author's text than parts of a theme.
CHAPTER = "section:not([class]), div:not([class], [id]), .section, [class^=sect], [class*=level]"
FOUR_WORDS = re.compile(r"\w(?:\W++\w++){3}")  # No pager's label has so many.

# The writing, apart from what a theme adds to it

WRITTEN_BLOCK_TAGS = ("p", "pre", "ul", "ol", "dl", "table", "blockquote")
WRITTEN_BLOCKS = ", ".join(WRITTEN_BLOCK_TAGS)
PARAGRAPHS_AND_CODE = ":is(p, pre):not(:is(p, pre, footer, form) *)"
THEME_AREAS_AND_BLOCKS = f"aside, header, footer, form, {WRITTEN_BLOCKS}"
CONTROLS = "button, td.gutter, .linenos"
HEADING_MARKS = 'a[href^="#"]:is(:is(h1, h2, h3, h4, h5, h6) > *):not(:has(> *))'
# A list under a heading is the author's if neither of them has a class.
AUTHORS_LISTS = ":is(ul, ol):not([class]):is(:is(h2, h3, h4):not([class]) + *):not(aside *, footer *)"
LICENCES = 'a:is([rel~=license], [href*="//creativecommons.org/licenses/"])'
WRITING_BOXES = frozenset(("div", "article", "main", "body"))
WRITTEN_TAGS = frozenset((*WRITTEN_BLOCK_TAGS, "h2", "h3", "h4", "h5", "h6"))
SENTENCE_END = re.compile(r"(?<=[\w)\"'\u201d])[.!?](?![a-z\d.])")
CJK_SENTENCE_END = re.compile("[\u3002\uff01\uff1f]")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
# This is the date of an entry in a list of posts. Only the month and the day are captured.
ENTRY_DATE = re.compile(
    r"(?:\d{4}[-/])?(\d\d?)[-/](\d\d?)(?:[-/]\d{4})?"
    rf"|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?:({MONTH}) (\d\d?)|(\d\d?) ({MONTH}))(?:,? \d{{4}})?",
    re.IGNORECASE | re.ASCII,
)
PLAIN_BLOCKS = ":is(p, ul, ol, dl, table, blockquote):not([class])"  # A theme's blocks have classes.
AUTHORS_BLOCKS = f"{PLAIN_BLOCKS}:not({PLAIN_BLOCKS} *)"
UNLINKED_IMAGES = "img:is([src], [data-src]):not(a *)"

# Lines that date a page

MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£¥₹]|(?:EUR|USD|GBP|CHF)\b)|\b(?:EUR|USD|GBP|CHF) ?\d")
PRICE = re.compile(rf"{MONEY.pattern}|(?<![\d.v])\d+[.,]\d\d(?![.,]?\d)")
YEAR = re.compile(r"20\d\d")  # This is far faster to find than a date.
MONTH_NAME = r"[^\W\d_]{3,12}"  # This fits a name in any language.
DAY = (
    r"(?P<y1>20\d\d) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?: ?[日일])?"
    r"|(?P<d2>\d\d?)[-/.](?P<m2>\d\d?)[-/.](?P<y2>20\d\d)"
    rf"|(?P<d3>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(?P<m3>{MONTH_NAME})[.,]?[ -](?:de )?(?P<y3>20\d\d)"
    rf"|(?P<m4>(?:{'|'.join(MONTHS)})[a-z]{{0,6}})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)?,? (?P<y4>20\d\d)"
)
TIME = (
    r"(?P<time>\d\d?:\d\d(?::\d\d)?)(?:\.\d+)? ?(?P<half>[ap]\.?m\b)?(?: ?(?:(?-i:[A-Z]{1,5}\b)|[+-]\d\d:?\d\d)){0,2}"
)
DATE = re.compile(
    rf"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?<!\d)(?:{DAY})(?!\d)(?:,? ?(?:at|um|à|T)? ?{TIME})?",
    re.IGNORECASE,
)
MODIFIED = (
    r"(?:(?:this )?(?:page|post|article|document|site) )?(?:was )?"
    r"(?:(?:last|latest)[ -]?(?:change[ds]?|published|modification|revis(?:ed|ion)|edit)"
    r"|(?:last )?(?:built|generated|created|compiled)(?= (?:at|on) )"
    r"|(?:last[ -]?|latest |date )?(?:updated?|modified|edited))(?: (?:date|time))?"
    r"|(?:zuletzt )?(?:aktualisiert|geändert|bearbeitet)|letzte (?:änderung|aktualisierung)"
    r"|(?:dernière )?(?:mise? à jour|modification)|(?:última|ultim[oa]) \w{7,13}|actualizado|atualizado|aggiornato"
    r"|(?:laatst )?bijgewerkt|(?:последнее )?(?:обновлен|изменен)\w\w?|最[后後終近]?(?:更新|修改|编辑)\w{0,2}|上次更新"
    r"|(?:更新|修改)(?:于|於|时间|日期?)?|(?:마지막|최종) (?:업데이트|수정)\w?"
)
BY_AUTHOR = r"(?:by(?: [\w.'-]{1,30}){1,4}\W*)?"
# Here and in BARE_DATE, a NUL character stands for the date.
LAST_MODIFIED = re.compile(
    rf"\W*(?:{MODIFIED})\W*{BY_AUTHOR}(?:(?:on|at|am|le|el|em|il|op)\W*)?\0\W*{BY_AUTHOR}"
    r"|(?:this (?:document|page|site) was (?:generated|built)|generated) (?:with|by|using) .{1,60} on \0"
    r"(?:\W* (?:using|with) .{1,40})?\W*",
    re.IGNORECASE,
)
# This is sought in an element's attributes, such as its class.
MODIFIED_NAME = re.compile(r"last.?(?:mod|updat|edit)|revision.?date|date.?modified|(?:^|[ _-])updated", re.IGNORECASE)
BARE_DATE = re.compile(r"\W*(?:(?:date|published|built|compiled|generated|rendered)(?: on)?\W*)?\0\W*", re.IGNORECASE)
COMMIT = re.compile(r"(?<![\da-z])(?=[a-f]*\d)[\da-f]{7,40}(?![\da-z])")
ABBREVIATION = re.compile(r"\b(?:[A-Z]|Dr|Prof|min)\.")
COPYRIGHT = re.compile(r"(?:©|Copyright)[^.]{0,40}20\d\d")
NUMBER_OF_WORDS_OR_MINUTES = re.compile(r"\b\d[\d,]{0,6}(?=[ -](?:words|mins?|minutes?)\b)")
LINE_BLOCKS = "p, div, li, td, dd, h4, h5, h6, address, header, section, article, main, body"
TITLES = "h1, h2, h3"
MODIFIED_LABEL = re.compile(MODIFIED, re.IGNORECASE)

# Titles, tags, numbers and drawings

TITLE_SEPARATOR = re.compile(r"\s(?:[-|/\u2013\u2014\u00b7\u2022\u00bb]|::)\s|[|\uff5c]")
HOME_PAGE = re.compile(r"https?://[^/]+/|/[^/]+/")  # A site may be served from a folder.
# A heading can name the page only if it is outside menus, sidebars and footers.
PROMINENT = "html :not(nav *, aside *, footer *)"
# This is a version or a count of posts. The pattern starts with a digit, which makes the search far faster.
SITE_WIDE_NUMBER = re.compile(
    r"(\d(?<![\d.]\d)(?:\d{0,3}\.\d+\.\d{1,3}(?!\.?\d)|(?<=\bv\d)\d*\.\d+|\d*(?= ?(?:posts?\b|articles\b|篇))))"
)
OUTPUT_LINE = re.compile(r"^#[>#] .*", re.MULTILINE)  # R's tools mark an example's output like this.
# These are memory addresses, temporary files, timings and timestamps.
DIFFERS_IN_EACH_RUN = re.compile(
    r"\b0x[\da-f]{8,16}\b|\bRtmp\w+(?:[/\\]+\w{0,40}[\da-f]{8})?|\b\d+\.\d+ ?(?:secs?|seconds|mins?|ms|s)\b"
    r"|\b20\d\d-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?: [A-Z]{3,5}\b)?"
)
TAG_PAGE = re.compile(r"/(?:tags?|categor(?:y|ies))/([^/]+)/(?:page/\d+/)?$")
EXCERPT_END = ("...", "\u2026", "[...]", "[\u2026]")
TAG_LINKS = 'a:is([rel~=tag], [href*="tags/"], [href*="tag/"], [href*="categories/"], [href*="category/"])'
SECTION_NUMBER_SPANS = "span:is([class$=section-number], .chapter-number)"
# This is the number in "9.1. Soil", "Plot - 9 Leeks" or "Chapter 9".
SECTION_NUMBER = re.compile(
    r"(?:^\s*|(?<= [-|\u2013\u2014] ))(?:(?:\d{1,3}\.)+\d{0,3}\s|\d{1,3}\xa0)|\xa0\d{1,3}(?:\.\d{1,3})*$"
)
MEDIA = "img, [src]"  # These must stay in the content, where the extensions look for them.
FRAGMENT_LINKS = 'a[href^="#"]:not([href="#"])'
TAG_COUNT = re.compile(r"\s*\(?\d{1,4}\)?\s*")
GENERATED_ID = re.compile(r'"(?=[\d-]*[a-f])[\da-f-]{10,36}"')
AROUND_ICONS = "a, button, label, summary, h1, h2, h3, h4, h5, h6, [aria-hidden=true], [class*=icon i], [class*=emoji]"
# An icon is less than 33 pixels or 2 em wide.
ICON_SIZE = re.compile(r"(?:[12]?\d|3[0-2])(?:\.\d*)?(?:px)?|[01](?:\.\d*)?r?em")
SHAPES = ("path", "line", "rect", "circle", "ellipse", "polygon", "polyline", "text", "use", "g")
SHAPE_ATTRIBUTES = (
    *("d", "points", "x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height"),
    *("transform", "fill", "stroke"),
)
# The tags of running text are not among these, because they come and go as a writer edits it.
LAYOUT_TAGS = ("div", "main", "article", "section", "aside", "header", "footer", "nav", "form", "button", "body")

# Since format 4

# Where one of these starts or ends, a reader sees a new line or box.
_BREAKING = (
    "p, div, li, dt, dd, td, th, tr, h1, h2, h3, h4, h5, h6, br, hr, pre, blockquote, caption, figcaption, summary, "
    "section, article, header, footer, aside, option, button"
)
INLINE_BUT_LINKS = f":not(a, {_BREAKING})"
INSIDE_CODE = "pre *"
EDIT_LINKS = (
    "a:is([class*=edit-this-page], [class*=edit-page], [class*=edit-link], [class*=editlink i], [rel~=edit], "
    '[href^="https://"][href*="/edit/"][href$=".md"])'
)
LINKS_TO_SOURCES = 'a[href^="https://"]:is([href$=".md"], [href$=".mdx"], [href$=".rst"], [href$=".qmd"])'
SOURCE_NAME = re.compile(r"/(?:blob|tree|edit|raw)/.*?([^/]+?)(?:/(?:_?index|README))?\.\w+$")
MARKED_TAG_LINKS = "a[rel~=tag]"
MENU_LINKS = ":is(nav, aside) a[href]"
BUNDLES = "script[type=module][src]"
# A script could find one of these, and build an app in it.
MOUNT_POINTS = "[id], canvas, iframe, script, form"
COMMENTS = (
    ":is(div, section, aside):is([id*=comment i], [class*=comment i], [id*=disqus i], [class*=giscus i], "
    "[class*=utterances i]):not(pre *, :has(h1))"
)
EMBEDDED = "iframe, video, audio, source, embed"
# A byline with a class or a `time` element comes from the theme, and not from the author.
THEMES_BYLINE = "[class], time, :has(time, [class])"

# This is a number in the text of a link, other than a year or a version. It may be a price, in any currency.
FIGURE = re.compile(r"(?<![\dA-Za-z._])(?!20\d\d\b)\d+(?:,\d+)*(?!\.?\d)|\d+\.\d\d(?= ?[^\W\d]{1,3}\b)")
DIGIT = re.compile(r"\d")
# It starts with a digit, and only then looks behind, since the search can then skip quickly to each digit.
DECIMAL_OR_VERSION = re.compile(r"\d(?<!\d\d)\d*(?:[.,]\d+){1,4}")
LISTING_URL = re.compile(r"tags?\b|categor|archive|/20\d\d/", re.IGNORECASE)  # Such a link may count posts.

_ROUGHLY = r"(?:(?:about|approx\.?|under|less than|ca\.|[~≈<约約])\s*)?"
_AMOUNT = rf"{_ROUGHLY}\d[\d,.]{{0,8}}k?\s*"
_MINUTES = rf"{_AMOUNT}-?(?:min(?:ute|uto)?[sn]?\b\.?|мин\w*|分[钟鐘]?|분)"
_READING_LABEL = (
    r"(?:estimated\s+)?read(?:ing)?\s+time|time\s+to\s+read|lese(?:zeit|dauer)|temps\s+de\s+lecture"
    r"|tiempo\s+de\s+lectura|tempo\s+d[ei]\s+(?:leitura|lettura)|leestijd|время\s+чтения"
    r"|(?:预计)?阅读(?:时长|时间|需要)?|閱讀時間"
)
_READ = (
    r"(?:to\s+)?read(?:ing(?:\s+time)?)?\b|lesezeit|de\s+(?:lecture|lectura|leitura)|di\s+lettura|чтения|阅读|で読め\w*"
)
READING_TIME = re.compile(rf"{_MINUTES}\s*(?:{_READ})|(?:{_READING_LABEL})[\s:\uff1a]*{_MINUTES}", re.IGNORECASE)
WORD_COUNT = re.compile(
    rf"{_AMOUNT}(?:(?:words|wörter|mots|palabras|palavras|parole|слов\w?)\b|个?字(?![\w])|文字)"
    rf"|(?:word\s*count|(?:本文)?字数(?:总计|统计)?)[\s:\uff1a]*{_AMOUNT}字?",
    re.IGNORECASE,
)
MINUTES = re.compile(_MINUTES, re.IGNORECASE)
# It starts with a digit, and so is found quickly in a long text.
DIGIT_AND_UNIT = re.compile(r"\dk?[\s-]{0,40}(?:[Mm](?:in|ots)|[Ww](?:ords|örter)|pa[lr]|мин|слов|[分字个文분])")
MARKED_READING_TIMES = (
    ":is([class*=reading-time i], [class*=readingtime i], [class*=reading_time i], [class*=read-time i], "
    "[class*=readtime i], [class*=word-count i], [class*=wordcount i])"
)
TRAILING_SEPARATORS = re.compile(r"[^\w.)\]]{0,12}$")
