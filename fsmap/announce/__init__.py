"""Tells search engines where the sitemap is, and what has changed."""
