"""Updates the sitemap: compares the site with what was published, plans the new files, and puts them in place."""
