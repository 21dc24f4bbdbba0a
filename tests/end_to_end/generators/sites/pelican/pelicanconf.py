SITENAME = "Seeds"
SITEURL = ""
PATH = "content"
TIMEZONE = "UTC"
ARTICLE_EXCLUDES = ["extra"]
STATIC_PATHS = ["extra"]
EXTRA_PATH_METADATA = {"extra/old.html": {"path": "old.html"}}
SITEMAP = {"format": "xml", "exclude": ["thanks"]}
