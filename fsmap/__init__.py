"""Turns a folder of static files into a sitemap, and keeps it true."""

from fsmap.errors import FsmapError
from fsmap.settings import Settings

__all__ = ["FsmapError", "Settings"]
