"""Checks the links within a site, by working out how the host would respond to each."""
