"""Carries out the three ways to fix broken addresses: `--suggest`, `--stubs` and `--fix`."""

from pathlib import Path

from fsmap import messages
from fsmap.commands.terminal import Terminal
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.guess.static_folder import source_for, static_folder
from fsmap.hosts.host import Host
from fsmap.redirects.fixes import Fix, Refused
from fsmap.redirects.rules import Rules, host_with_rules, rules_for
from fsmap.redirects.stubs import stubs_for, write_stub
from fsmap.scan.rulefiles import Where
from fsmap.site.site import Site
from fsmap.system.atomic import replace_file
from fsmap.wording import counted, folder_name


def host_to_suggest_for(site: Site) -> Host:
    """Return the host whose syntax `--suggest` prints. Raises UsageError if there is none."""
    host = host_with_rules(site)
    if host:
        return host
    name = site.settings.host
    if name:
        raise UsageError(f"fsmap cannot write rules for --host {name}. Use --stubs DIR to write redirect pages.")
    raise UsageError("--suggest needs --host, to know the syntax. For a host without rules, use --stubs DIR.")


def print_rules(fixes: list[Fix], host: Host, site: Site, terminal: Terminal) -> None:
    """Print the rules for the user to add, and say where they go."""
    rules = rules_for(fixes, host, site)
    syntax = host.redirect_syntax
    assert syntax
    if rules.lines:
        if syntax.list_at:
            terminal.data(*(f"{line}," for line in rules.lines[:-1]), rules.lines[-1])
        else:
            # With `>>`, the first rule would run into a last line that has no line end.
            lacks_line_end = rules.file and rules.file.data[-1:].strip()
            if lacks_line_end:
                terminal.data("")
            terminal.data(*rules.lines)
        these = "this" if len(rules.lines) == 1 else "these"
        terminal.say(f"Add {these} to {syntax.where}, above any others.")
    _report_failures(rules, host, terminal)


def write_stubs(fixes: list[Fix], folders: list[Path], site: Site, terminal: Terminal) -> list[Fix]:
    """Write a stub (an HTML page that only redirects) for each fix into every folder. Return the fixes made."""
    stubs, refused = stubs_for(fixes, site, folders[0])
    for stub in stubs:
        files = [write_stub(stub, folder) for folder in folders]
        terminal.say(f"  {files[0]} now redirects to {stub.fix.new}")
    pages = counted(len({stub.path for stub in stubs}), "redirect page")
    terminal.say(f"Wrote {pages} in {' and '.join(map(folder_name, folders))}.")
    report_refused(refused, terminal)
    return [stub.fix for stub in stubs]


def write_fixes(fixes: list[Fix], site: Site, terminal: Terminal) -> list[Fix]:
    """Write the host's redirect rules, or else redirect pages, into the site's sources. Return the fixes made.

    They are also written into the built site, so that it need not be built again.
    """
    settings = site.settings
    host = host_with_rules(site)
    if not (host and host.redirect_syntax and host.redirect_syntax.file):
        folder = static_folder(settings)
        if folder is None:
            raise UsageError(
                f"Cannot tell which folder your build copies into {folder_name(settings.root)}, so nothing was "
                "written. Name that folder with --stubs DIR, in place of --fix."
            )
        return write_stubs(fixes, list(dict.fromkeys([folder, settings.root])), site, terminal)

    rules = rules_for(fixes, host, site)
    if rules.lines:
        if host.redirect_syntax.must_exist and rules.file and not rules.file.data:
            raise UsageError(
                f"Cannot find your {host.redirect_syntax.file}, so nothing was written. Run fsmap in the folder that "
                "has it. Or else use --suggest in place of --fix, and add the rules that it prints yourself."
            )
        files = _files_to_write(rules, site)
        for file in files:
            _write(file, rules.new_data, site)
        terminal.say(f"Added {counted(len(rules.lines), 'line')} to {' and '.join(map(str, files))}:")
        for line in rules.lines:
            terminal.say(f"  {line}")
    _report_failures(rules, host, terminal)
    return rules.fixes


def report_refused(refused: Refused, terminal: Terminal) -> None:
    if refused:
        terminal.hint(messages.NOT_FIXED([f"{address} ({why})" for address, why in refused.items()]))


def _report_failures(rules: Rules, host: Host, terminal: Terminal) -> None:
    report_refused(rules.refused, terminal)
    if rules.limit:
        terminal.warn(messages.OVER_HOST_LIMIT(host=host.title, limit=rules.limit))


def _files_to_write(rules: Rules, site: Site) -> list[Path]:
    """Return the source of the host's rule file, and its copy in the built site if that is another file."""
    assert rules.file
    name = rules.file.name
    if rules.file.input.where is Where.PATH:  # it lies in the project, and no build copies it
        return [Path(name)]
    built = site.settings.root / name
    source = source_for(name, site.settings)
    if source is None:
        raise UsageError(
            f"Cannot tell which of your sources becomes {built}, so nothing was written. If you have edited it, build "
            "the site again. Or else use --suggest in place of --fix, and add the rules that it prints yourself."
        )
    return list(dict.fromkeys([source, built]))


def _write(file: Path, data: bytes, site: Site) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, [data], like=site.home_page)
    except OSError as error:
        raise FsmapError(f"Cannot write {file}: {cause(error)}. Fix that, and run again.") from error
