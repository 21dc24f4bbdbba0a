"""`fsmap explain` says why one file or URL is listed or left out."""
