"""Walks the site's folders, and stores the results in the cache. It knows nothing about URLs or XML.

The store is the SQLite database of those results. A batch is the pages of one folder, or of part of a large one. A
range is a run of consecutive batches that normally becomes one part, which is one file of the sitemap.
"""
