"""Walks the site, and keeps what it found in the cache. It knows nothing of URLs or XML."""
