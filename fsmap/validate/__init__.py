"""Checks anyone's sitemap. `walk`, `parts`, `ledger` and `fetch` do the I/O, and the rest is pure."""
