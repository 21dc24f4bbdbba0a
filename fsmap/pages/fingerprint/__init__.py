"""The fingerprint rule. Its hashes are stored in users' sitemaps, so a change that alters any needs a new format."""
