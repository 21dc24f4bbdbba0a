"""Handles formats that others define: URLs, hreflang codes, robots.txt, gitignore patterns and response headers."""
