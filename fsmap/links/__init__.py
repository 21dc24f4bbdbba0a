"""The links within a site, and what the host would answer for each."""
