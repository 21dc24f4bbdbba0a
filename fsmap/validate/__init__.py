"""Checks anyone's sitemap. `walk`, `parts`, `listed_urls` and `fetch` do the I/O, and the rest is pure."""
