"""Gathers the flags, the environment variables and the settings file into one frozen `Settings`."""

from fsmap.settings.model import Settings

__all__ = ["Settings"]
