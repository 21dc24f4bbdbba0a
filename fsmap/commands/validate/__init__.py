"""`fsmap validate` checks any sitemap. `run`, `listed` and `pages` do the I/O, and the other checks are pure."""
