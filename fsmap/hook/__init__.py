"""`fsmap hook`: the site as it is staged in git."""
