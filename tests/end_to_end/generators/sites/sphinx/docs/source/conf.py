import os
import sys

sys.path.insert(0, os.path.dirname(__file__))

project = "Seeds"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.viewcode", "sphinx_reredirects", "sphinx_sitemap"]
exclude_patterns = ["posts/kale.rst"]
html_baseurl = "https://e.test/"
redirects = {"old": "about.html"}
sitemap_url_scheme = "{link}"
sitemap_excludes = ["thanks.html"]
