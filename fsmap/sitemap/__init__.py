"""Reads and writes sitemap files: their entries, extensions and parts, and the folder that they go in."""
