import pytest

from fsmap.commands.preview import with_preview


@pytest.fixture
def left_out(site):
    """Return a function that builds the site with some files, and gives `reason place` for each file left out."""

    def build(files, **values):
        for name, text in files.items():
            site.write(name, text)
        site.summary = site.build(**values)
        skips = with_preview(site.settings(**values), lambda preview: [*preview.site.skips()])
        return {skip.path.decode(): f"{skip.reason} {skip.why.rpartition('(')[2].rstrip(')')}" for skip in skips}

    return build


def responses(settings, urls):
    """Return what the host answers for each URL, given its rules and the site's files."""
    return with_preview(settings, lambda seen: [seen.site.host_rule.respond(url, seen.site.probe) for url in urls])
