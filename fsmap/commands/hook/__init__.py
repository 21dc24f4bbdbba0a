"""`fsmap hook` builds the sitemap from the pages in git's index."""
