"""`fsmap report` writes one HTML page about a site's sitemap. It stays under 5 MB however large the site is."""
