"""Reports of real folders, and of made-up statuses for sites too large to write to disk."""

from datetime import UTC, datetime

from fsmap.commands.preview import SitemapFile
from fsmap.commands.report.census import take_census
from fsmap.commands.report.contents import Contents, first_changes
from fsmap.commands.report.page import CommandLines, render
from fsmap.commands.report.statuses import FileStatus


def report_of(site, *flags, **options):
    file = site.root.parent / "report.html"
    done = site.run("report", "--to", file, "--no-cache", *flags, **options)
    assert done.returncode == 0, done.stderr
    return file


def status(path, kind="listed", why="", date="2024-01-08"):
    section = path[: path.find("/") + 1].encode()
    if kind == "listed":
        return FileStatus(section, path.encode(), kind, address=path, date=date, date_source="mtime")
    return FileStatus(section, path.encode(), kind, why)


def made_up_report(site, statuses, parts=(), warnings=(), changes=()):
    census = take_census(statuses)
    files = [SitemapFile("sitemap.xml", "", census.listed, 1000), *parts]
    contents = Contents(datetime.now(UTC), census, first_changes(changes), files, list(warnings))
    return site.write("report.html", render(site.settings(), contents, CommandLines()))


def paths(tab):
    return tab.locator("#rows th").all_text_contents()


def table(tab, rows):
    return tab.locator(rows).evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )
