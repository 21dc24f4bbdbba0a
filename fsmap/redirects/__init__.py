"""Checks what the addresses that leave the sitemap answer now, and works out where the broken ones should lead."""
