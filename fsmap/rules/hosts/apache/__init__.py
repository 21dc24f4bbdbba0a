"""Apache's `.htaccess`. Text is held as Latin-1, a character for a byte, since Apache compares bytes."""
