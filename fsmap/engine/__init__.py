"""The one operation behind every command: bring the sitemap up to date for some folders. Start at `update`."""
