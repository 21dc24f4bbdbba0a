"""Reads a page's date from each source. Dates are W3C strings in UTC throughout, so they sort in order of time."""
