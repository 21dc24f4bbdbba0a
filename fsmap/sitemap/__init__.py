"""The sitemap protocol: the files' text, and how they are read and published."""
