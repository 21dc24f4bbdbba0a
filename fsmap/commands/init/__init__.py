"""`fsmap init` writes the settings that a build would work out into fsmap.toml, and says what to do next."""
