"""Runs a folder's rewrite rules on a request."""

from dataclasses import replace

from fsmap.hosts.apache.attempt import DOCUMENT_ROOT, Attempt, InternalRedirect
from fsmap.hosts.apache.rewrite.config import ABSOLUTE_URL, RewriteConfig
from fsmap.hosts.apache.rewrite.rules import RewriteRule
from fsmap.hosts.apache.rewrite.state import RewriteState
from fsmap.hosts.apache.syntax import escaped, readable
from fsmap.hosts.responses import MADE_UP_NAME, REDIRECTS, UNKNOWN, Response
from fsmap.standards.urls import resolve


def apply_rewrites(
    config: RewriteConfig, attempt: Attempt, filename: str, path_info: str
) -> Response | InternalRedirect | None:
    """Run the rewrite rules, and return the response or internal redirect that results, or None if nothing changes.

    `filename` is the request's path on the server's disk, up to the first segment that is not a folder. `path_info` is
    the rest of that path.
    """
    if config.uncertain_place and attempt.request.rule_applies(None, config.uncertain_place):
        return Response(UNKNOWN, config.uncertain_place)
    if config.is_on is False or attempt.is_final or not config.index.rules:
        return None
    return _Rewriter(config, attempt, filename, path_info).run()


class _Rewriter:
    """One run of a folder's rules on one request."""

    def __init__(self, config: RewriteConfig, attempt: Attempt, filename: str, path_info: str) -> None:
        self._config = config
        self._attempt = attempt
        self._original_filename = filename
        self._path_info = path_info
        self._folder_on_disk = DOCUMENT_ROOT + config.folder_url_path
        self._state = RewriteState(config.site_variables, attempt.query, attempt, filename, dict(attempt.environment))
        self._last_rewrite: RewriteRule | None = None  # the last rule that changed the path

    def run(self) -> Response | InternalRedirect | None:
        if self._original_filename + "/" == self._folder_on_disk:  # The rules skip their own folder without its slash.
            return None
        is_final = False
        position = self._first_applicable(start=0)
        while position is not None:
            rule = self._config.index.rules[position]
            response = self._obey(rule)
            if response:
                return response
            is_final = "end" in rule.flags
            if is_final or "l" in rule.flags or "pt" in rule.flags:
                break
            skip_flag = rule.flags.get("s", "")
            skipped = int(skip_flag[:9]) if skip_flag.isdecimal() else 0
            position = self._first_applicable(start=position + 1 + skipped)
        return self._outcome(is_final)

    def _first_applicable(self, start: int) -> int | None:
        """Return the position of the first rule from `start` on that applies to the request as it now is."""
        index = self._config.index
        state = self._state
        subject = (state.filename + self._path_info).removeprefix(self._folder_on_disk)
        for position, surely_matches in index.matching(subject, self._attempt.path, state.query, start):
            # The rules that were passed over did not apply, so neither does a rule that `[C]` chains to one of them.
            if position > start and "c" in index.rules[position - 1].flags:
                continue
            rule = index.rules[position]
            state.rule_match = (rule.pattern, subject)
            if self._applies(rule, surely_matches):
                return position
        return None

    def _applies(self, rule: RewriteRule, surely_matches: bool) -> bool:
        """Return whether to obey a rule whose pattern may match."""
        request = self._attempt.request
        if self._attempt.is_subrequest and ("r" in rule.flags or "ns" in rule.flags):
            return False
        passes = self._state.passes(rule.conditions)
        if passes is False:
            return False
        if passes is None and self._only_blocks_some_clients(rule):
            return False
        is_certain = passes and surely_matches and rule.is_sure
        return request.rule_applies(True if is_certain else None, rule.place)

    def _only_blocks_some_clients(self, rule: RewriteRule) -> bool:
        """Return whether the rule refuses every URL of the site, subject to a condition that fsmap cannot evaluate.

        Such a rule keeps out some visitors, such as bad bots. It does not make any file private.
        """
        config = self._config
        if config.folder or not 400 <= rule.status < 500 or not rule.pattern.matches(MADE_UP_NAME):
            return False
        path = config.base_path + MADE_UP_NAME
        query = self._state.query
        made_up_attempt = Attempt(replace(self._attempt.request, path=escaped(path)), path, query)
        state = RewriteState(config.site_variables, query, made_up_attempt, DOCUMENT_ROOT + path)
        conditions = [condition for condition in rule.conditions if condition.pattern or condition.is_or]
        return state.passes(conditions) is not False

    def _obey(self, rule: RewriteRule) -> Response | None:
        """Apply one rule to the request. Return a response if the rule ends the request at once."""
        state = self._state
        for assignment in rule.variables:
            name, _, value = assignment.partition(":")
            state.environment[name.upper()] = state.expand(value)
        if rule.status not in (200, *REDIRECTS):
            return Response(rule.status, rule.place)
        if rule.target == "-":
            return None

        if self._last_rewrite and ABSOLUTE_URL.match(state.filename):
            # An earlier redirect had no `[L]`, so this rule would see a whole URL. That is not modelled.
            return Response(UNKNOWN, self._last_rewrite.place)
        target = state.expand(rule.target, escapes_groups="b" in rule.flags)
        if target is None or "n" in rule.flags:
            return Response(rule.status if rule.status in REDIRECTS else UNKNOWN, rule.place)
        self._substitute(rule, target)
        if "p" in rule.flags:
            return Response(200, rule.place, self._target_url(rule))
        return None

    def _substitute(self, rule: RewriteRule, target: str) -> None:
        """Replace the request's path and query with those of a rule's expanded target."""
        state = self._state
        path, question_mark, new_query = target.partition("?")
        if "qsd" in rule.flags:
            state.query = ""
        if question_mark:
            appended_query = state.query if "qsa" in rule.flags else ""
            state.query = "&".join(filter(None, [new_query, appended_query]))

        if not ABSOLUTE_URL.match(path):
            if not path.startswith("/"):
                path = self._folder_on_disk + path
            if "r" in rule.flags or "p" in rule.flags:
                path = self._config.origin + path
        state.filename = path
        if "dpi" in rule.flags:
            self._path_info = ""
        self._last_rewrite = rule

    def _outcome(self, is_final: bool) -> Response | InternalRedirect | None:
        """Return the response or internal redirect after the last rule has run, or None if the path is unchanged."""
        rule = self._last_rewrite
        if not rule:
            return None
        state = self._state
        is_redirect = ABSOLUTE_URL.match(state.filename)
        if " " in state.query and ("ne" in rule.flags or not is_redirect):
            return Response(403, rule.place, cause="the rule puts a space into the query, which Apache refuses")
        if state.filename == self._original_filename:
            return None
        if is_redirect:
            status = rule.status if rule.status in REDIRECTS else 302
            return Response(status, rule.place, self._target_url(rule))

        path = state.filename
        if self._config.rewrite_base is not None and path.startswith(self._folder_on_disk):
            path = self._config.rewrite_base + path.removeprefix(self._folder_on_disk)
        return InternalRedirect(path.removeprefix(DOCUMENT_ROOT), state.query, rule.place, is_final, state.environment)

    def _target_url(self, rule: RewriteRule) -> str:
        """Return the URL that the rules have redirected to, or "" if it is unknown.

        It is unknown for a relative target with no `RewriteBase`, since Apache then puts its own folder into the URL.
        """
        config = self._config
        url = self._state.filename
        start_if_relative = config.origin + self._folder_on_disk
        if url.startswith(start_if_relative):
            if config.rewrite_base is None:
                return ""
            url = config.origin + config.rewrite_base + url.removeprefix(start_if_relative)

        query = self._state.query
        if "ne" not in rule.flags:
            url = escaped(url)
            if query != self._attempt.request.query:
                query = escaped(query)
        url = readable(f"{url}?{query}" if query else url)
        return resolve(url) or url
