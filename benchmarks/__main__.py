"""Runs the benchmarks, and prints their figures as a Markdown table."""

import compileall
import os
import platform
from pathlib import Path
from typing import Annotated

import typer

import fsmap
from benchmarks import commands, crawling, linking, moving, rebuilding, speed, watching
from benchmarks.bench import Bench

# The crawlers come last: they run in this process, whose size a child's peak memory would include.
PARTS = {
    "rebuild": rebuilding.rebuilt,
    "rebuild-watch": rebuilding.rebuilt_under_watch,
    "lifelike": speed.lifelike_pages,
    "first": speed.first_build,
    "again": speed.build_again,
    "reading": speed.reading_pages,
    "shapes": speed.odd_shapes,
    "folders": speed.many_folders,
    "ignore": speed.many_ignore_lines,
    "small": commands.starting_up,
    "commands": commands.everyday_commands,
    "hook": commands.hook_with_an_unstaged_page,
    "apache": commands.apache_rules,
    "moved": moving.every_page_moved,
    "links": linking.checking_links,
    "watch": watching.edit_to_index,
    "watch-parts": watching.many_parts,
    "huge": speed.ten_times_the_size,
    "one-change": crawling.one_change,
    "recent": crawling.scattered_edits,
}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Any of: {', '.join(PARTS)}. By default, all.")] = None,
    work: Annotated[Path, typer.Option(help="Where the sites and peers are kept between runs.")] = Path("build/bench"),
    shrink: Annotated[int, typer.Option(min=1, help="Divide every size by this, for a quick look.")] = 1,
    peers: Annotated[bool, typer.Option(help="Install and run the other tools, which takes npm.")] = True,
    site: Annotated[
        Path | None, typer.Option(exists=True, help="Use a copy of this site in place of the lifelike one.")
    ] = None,
) -> None:
    """Make the sites, and print the figures as a Markdown table."""
    wanted = set(parts or PARTS)
    unknown = wanted - PARTS.keys()
    if unknown:
        raise typer.BadParameter(f"{unknown.pop()} is not one of {', '.join(PARTS)}.")
    compileall.compile_dir(Path(fsmap.__file__).parent, quiet=1)  # An install does this too.
    bench = Bench(work.absolute(), shrink, peers, site)
    print(f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}\n")
    print("| Work | fsmap | Beside | Ratio | Target |\n|---|---|---|---|---|")
    for name, part in PARTS.items():
        if name not in wanted:
            continue
        for row in part(bench):
            print(f"| {' | '.join(row)} |", flush=True)


typer.run(main)
