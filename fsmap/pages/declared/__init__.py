"""What a page says for the extensions: its translations, images and videos, and whether it is an article."""
