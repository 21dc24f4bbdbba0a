"""Walks the site's folders, and stores the results in the cache. It knows nothing about URLs or XML."""
