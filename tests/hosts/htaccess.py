"""Makes random sites with `.htaccess` files, from the subset that fsmap can evaluate or with lines from outside it."""

from urllib.parse import quote

FOLDERS = ["", "a/", "a/b/", "ab/", "c d/", "a/b/é/"]
NAMES = ["index.html", "home.html", "x.html", "X.html", "xy.html", "y.pdf", "é.html"]
LOGIN = "AuthType Basic\nAuthName Staff\nRequire valid-user"

REQUIRES = [
    *("Require all denied", "Require all granted", "require all Granted", "Require ip 192.0.2.0/24", LOGIN),
    "Require ip 192.0.2.1\nRequire all granted",
    "<RequireAll>\nRequire all granted\nRequire not ip 192.0.2.1\n</RequireAll>",
    "<RequireAll>\nRequire all granted\nRequire ip 192.0.2.1\n</RequireAll>",
    "<RequireAny>\nRequire all denied\n<RequireAll>\nRequire all granted\n</RequireAll>\n</RequireAny>",
    "Require method GET POST",
]
OLD_STYLE = [
    *("Deny from all", "Allow from all", "Order allow,deny", "Order Deny,Allow", "Deny from 192.0.2.1"),
    *("Allow from 192.0.2.1 192.0.2.2", "Satisfy Any", "Satisfy all", "Order allow,deny\nAllow from all"),
]
FILES = [
    *('Files "*.pdf"', "Files x.html", "Files index.html", "Files *", "Files ?.html", "Files [!x]*", "Files é.html"),
    *('Files ~ "^x"', r'FilesMatch "\.(pdf|htm)$"', 'FilesMatch "(?i)^x\\.html$"', r"FilesMatch ^\w{2}\."),
]
WRAPPERS = [
    *("IfModule mod_rewrite.c", "IfModule !mod_authz_core.c", "IfModule headers_module"),
    *("IfVersion >= 2.4", "IfVersion < 2.4"),
]
LIMITS = ["Limit GET POST", "Limit POST", "LimitExcept GET", "LimitExcept POST"]
ROBOTS = ["noindex", '"noindex, nofollow"', "NONE", "all", '"otherbot: noindex"', '"googlebot: noindex"', "nosnippet"]
INDEXES = ["home.html", "home.html index.html", "missing.html index.html", "disabled", "index.html"]
REGEXES = [r"^x\.html$", "^x", r"\.pdf$", "^a/", "^b/?$", "^$", "index", "^(x|y)", "!x", "^a|home", "é", r"^c\ d/x"]

UNSURE_WRAPPERS = [
    *("If \"%{HTTP_HOST} == 'e.test'\"", "If \"%{HTTP_HOST} == 'other.test'\"", "IfDefine STAGING"),
    *(
        "IfDefine !STAGING",
        "IfModule mod_php.c",
        "IfModule !mod_php.c",
        'FilesMatch "^(?!x)"',
        'FilesMatch "^(?!x)[xy]"',
        r'FilesMatch "^(.)\1?\."',
    ),
]
UNSURE_ACCESS = [
    *("Require env staff", "Require expr true", "Allow from env=!staff", "Deny from env=robot"),
    *("AuthMerging Or\nRequire all denied", "<RequireAll>\nRequire all granted\nRequire not env x\n</RequireAll>"),
]
CONDITIONS = [
    *("%{HTTPS} off", "%{HTTPS} on", "%{REQUEST_FILENAME} !-f", "%{REQUEST_FILENAME} -f", "%{REQUEST_FILENAME} !-d"),
    *("%{REQUEST_FILENAME} -d", "%{REQUEST_FILENAME} !-f [OR]\nRewriteCond %{HTTPS} off"),
]

FAULTY = [
    *("<Files a.html>", "</Files>", "<IfModule mod_alias.c", "<IfModule !mod_dir.c>", "Order allow, deny", "Deny all"),
    *("Redirect 301 /x /y # moved", "Redirect gone /x /y", "RedirectMatch ( /y", "RedirectMatch *.html /y"),
    *("RewriteRule x y [R, L]", "RewriteRule x", "Header set X-Robots-Tag noindex, nofollow", "Require All granted"),
    *("Require all granted # all", "<RequireAll>"),
]


class RandomRules:
    def __init__(self, dice, base, goes_outside):
        self.dice, self.base, self.goes_outside = dice, base, goes_outside

    def tree(self):
        """Return the pages, and the text of each rule file by its path."""
        pages = [folder + name for folder in FOLDERS for name in NAMES if self.dice.random() < 0.7]
        kinds = self.dice.sample([self.access, self.redirect, self.rewrite, self.header, self.index], 2)
        files = {}
        for folder in self.dice.sample(FOLDERS[1:], 3) + [""] * (self.dice.random() < 0.8):
            lines = [self.wrapped(self.dice.choice(kinds)(), WRAPPERS, 0.2) for _ in range(self.dice.randint(1, 5))]
            if self.goes_outside:
                lines = [self.wrapped(line, UNSURE_WRAPPERS, 0.25) for line in lines]
            files[f"{folder}.htaccess"] = "\n".join(["# Rules", *lines, ""]).replace("\n", self.pick(["\n", "\r\n"]))
        return pages, files

    def pick(self, inside, outside=()):
        return self.dice.choice([*inside, *outside] if self.goes_outside else inside)

    def wrapped(self, text, wrappers, odds):
        start = self.dice.choice(wrappers)
        if self.dice.random() > odds or (start.startswith("Files") and "<Files" in text):
            return text
        return f"<{start}>\n{text}\n</{start.split()[0]}>"

    def access(self):
        return self.wrapped(self.wrapped(self.pick(REQUIRES + OLD_STYLE, UNSURE_ACCESS), LIMITS, 0.15), FILES, 0.3)

    def redirect(self):
        folder = self.base + self.pick(FOLDERS)
        path = self.pick([folder + self.pick(NAMES[:1] + NAMES[2:])] * 3 + [folder, folder[:-1] or "/", f"{folder}x"])
        regex = self.pick([r"/x\.html$", f"^{self.base}a/[^/]+$", "(?i)/X", r"b/$", "y", r"/\w\.\w{3}$"], ["/(?!a)x"])
        return self.pick(
            [
                f'Redirect "{path}" /new',
                f"redirect 301 '{path}' \\\n  https://other.test/",
                f'Redirect {self.pick(["gone", "403", "404"])} "{path}"',
                f'RedirectPermanent "{path}" /new',
                f'RedirectTemp "{path}" /new',
                f"RedirectMatch seeother {regex} /new",
                f'RedirectMatch 410 "{regex}"',
            ]
        )

    def rewrite(self):
        if self.dice.random() < 0.25:
            options = ["Inherit", "InheritBefore", "InheritDown", "InheritDownBefore", "IgnoreInherit"]
            return self.pick(["RewriteEngine On", "RewriteEngine off", f"RewriteOptions {self.pick(options)}"])
        action = self.pick(
            [
                *("/new [R=301,L]", "/new [redirect,last]", "- [F]", "- [G,NC]", "- [R=404]", "- [L]", "- [E=a:b]"),
                *("https://other.test/ [L]", "/new [NC,R,END]", "- [forbidden,NS]"),
            ],
            ["- [S=1]", "- [C]", "- [END]", "/new [R]", f"{self.base}x.html [L]", "x.html", "- [R=301]", "- [PT]"],
        )
        condition = f"RewriteCond {self.pick(CONDITIONS)}\n" if self.goes_outside and self.dice.random() < 0.4 else ""
        engine = "RewriteEngine On\n" if self.dice.random() < 0.5 else ""
        return f"{engine}{condition}RewriteRule {self.pick(REGEXES, ['^(?!x)', '.*', '.'])} {action}"

    def header(self):
        action = self.pick(["set", "set", "append", "add", "merge", "setifempty", "unset"], ["edit"])
        value = {"unset": "", "edit": "no(index|ne) all"}.get(action, self.pick(ROBOTS))
        condition = self.pick([""], ["", "env=staging", "env=!staging", "expr=false"])
        line = f"Header {self.pick(['', '', 'always'])} {action} {self.pick(['X-Robots-Tag', 'x-robots-tag'])} {value}"
        return self.wrapped(f"{line} {condition}", FILES, 0.4)

    def index(self):
        return f"DirectoryIndex {self.pick(INDEXES, [f'{self.base}x.html index.html'])}"


class RandomRedirects(RandomRules):
    """A generator that adds rewrites, targets that use groups, and conditions that fsmap can evaluate."""

    def __init__(self, dice, base):
        super().__init__(dice, base, goes_outside=False)

    def tree(self):
        pages = [folder + name for folder in FOLDERS for name in NAMES if self.dice.random() < 0.5] + ["app.txt"]
        kinds = [self.rewrite, self.redirect, *[self.rewrite_with_groups] * 6, self.idiom, self.idiom, self.other]
        files = {}
        for folder in ["", *self.dice.sample(FOLDERS[1:], self.dice.randrange(2))]:
            lines = [self.pick(kinds)() for _ in range(self.dice.randint(1, 4))]
            files[f"{folder}.htaccess"] = "\n".join(["RewriteEngine On", *lines, ""])
        return pages, files

    def addresses(self):
        folders = [*FOLDERS, "", "", "old/", "a/old/"]
        names = [*NAMES, "", "", "x", "x/", "xy", "a", "b", "gone.html", "x.html/more", "p q"]
        paths = (self.base + self.pick(folders) + self.pick(names) for _ in range(40))
        return [quote(path) + self.pick(["", "", "", "", "?id=7", "?p=a%20b&q"]) for path in paths]

    def rewrite_with_groups(self):
        base = self.base
        pattern = self.pick(
            [r"^(.+)\.html$", "^old/(.*)$", "^(x|gone)(.*)", "^a/([^/]+)/?$", "^(.*)$", r"(y)\.", "^b$"]
        )
        target = self.pick([f"{base}$1", f"{base}a/$1.html", "$1", "x.html", f"{base}ab/?n=$1", f"{base}x.html?"])
        target = self.pick([target] * 4 + ["https://other.test/$1%1", f"http://e.test{base}$1", "$0.html"])
        flags = self.pick(["R=301,L", "R=301,L", "R,L,QSA", "R=308,L,QSD", "L", "L", "END", "NC", "R=301", "S=1", "C"])
        conditions = [
            *(r"%{THE_REQUEST} \.html [NC]", r"%{THE_REQUEST} ^GET\ /+([a-z]+)", f"%{{REQUEST_URI}} !^{base}a/"),
            *("%{QUERY_STRING} id=(\\d+)", '%{QUERY_STRING} =""', "%{QUERY_STRING} !^p= [OR]", "$1 !=x"),
            *("%{REQUEST_FILENAME} !-f", "%{REQUEST_FILENAME} !-d", "%{REQUEST_FILENAME}.html -f", "%{HTTPS} on [OR]"),
            *(f"%{{DOCUMENT_ROOT}}{base}$1.html -f", "%{ENV:REDIRECT_STATUS} ^$", "%{HTTP_HOST} ^www\\."),
        ]
        chosen = self.dice.sample(conditions, self.pick([0, 1, 1, 2])) + ["%{HTTP_COOKIE} a"] * (
            self.dice.random() < 0.03
        )
        lines = [*(f"RewriteCond {each}" for each in chosen), f"RewriteRule {pattern} {target} [{flags}]"]
        return "\n".join(lines)

    def idiom(self):
        base = self.base
        return self.pick(
            [
                f"RewriteCond %{{THE_REQUEST}} \\.html\nRewriteRule ^(.+)\\.html$ {base}$1 [R=301,L]",
                "RewriteCond %{REQUEST_FILENAME}.html -f\nRewriteRule ^(.+)$ $1.html [L]",
                "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\nRewriteRule . x.html [L]",
                "RewriteCond %{HTTPS} on\nRewriteRule ^ http://%{HTTP_HOST}%{REQUEST_URI} [R=301,L]",
                "RewriteCond %{HTTP_HOST} ^www\\.(.+) [NC]\nRewriteRule ^ http://%1%{REQUEST_URI} [R=301,L]",
                f"RewriteCond %{{REQUEST_FILENAME}} !-d\nRewriteRule ^(.*)/$ {base}$1 [R=301,L]",
                f"Redirect 301 {base}old {base}a",
                f"RedirectMatch 301 ^{base}old/(.*)\\.html$ {base}$1/?from=old#top",
                f'RedirectMatch "^{base}(c d|a)/(.*)" https://other.test/$2',
            ]
        )

    def other(self):
        lines = [f"RewriteBase {self.base}", f"FallbackResource {self.base}app.txt", "DirectorySlash Off"]
        return self.pick([*lines, self.index(), self.access()])
