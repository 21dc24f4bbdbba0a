"""Decides whether each page or URL is listed in the sitemap. Every rule is named in `judge.RULES`."""
