"""Checks whether the URLs that have left the sitemap still work, and finds where broken ones should redirect."""
