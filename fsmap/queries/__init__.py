"""Questions about the site, answered by the code that a build uses, without publishing anything."""
