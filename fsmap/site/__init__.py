"""Describes the site as it is now: which pages are listed, and their dates, as far as that needs no history."""
