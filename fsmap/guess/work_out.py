"""Works out the settings that depend on the built site and on what was published before."""

import os
from typing import NamedTuple

from fsmap.guess import marks
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.carried_over import TRANSLATIONS, guess_extras, translations_to_keep
from fsmap.guess.checkout import Repository
from fsmap.guess.dates import guess_lastmod, guess_previous_in_ci, why_mtimes_are_unreliable
from fsmap.guess.serving import with_serving_traits
from fsmap.guess.style import StyleGuesser
from fsmap.history.history import History
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.settings.ci import sign_of_preview
from fsmap.settings.types import PROTOCOL_MAX_URLS
from fsmap.settings.worked_out import SITEMAP_READ_BY_THEME, Guess
from fsmap.sitemap.format import Memo
from fsmap.standards.urls import origin_of


class WorkedOut(NamedTuple):
    settings: Settings
    memo: Memo  # the guesses to remember for the next build, since their evidence will be gone by then


class Guesser:
    """An object that guesses the settings for one update.

    It works in two steps. `before_history` decides where to look for the earlier sitemaps (the history), and
    `after_history` makes the guesses that depend on them.
    """

    def __init__(self, settings: Settings, tree: Tree, is_hook: bool) -> None:
        self._tree = tree
        self._is_hook = is_hook
        self.built = BuiltSite(tree.root.folder, tree, settings.entry_name)
        self._repository = Repository(settings.root)
        self._settings = _with_generator(settings, self.built)

    def before_history(self) -> Settings:
        """Return the settings with which to look for earlier sitemaps."""
        if not self._is_hook:
            guesses = guess_previous_in_ci(self._settings, self._why_mtimes_are_untrue, self.built)
            self._settings = self._settings.with_guesses(guesses)
        return self._settings

    def after_history(self, history: History) -> WorkedOut:
        """Return the settings with all the remaining guesses, and the memo to store in the new sitemap."""
        given = self._settings
        built = self.built
        style = StyleGuesser(given, built, self._tree, history)
        from_evidence = [*style.guesses(), *guess_extras(given, built, history)]
        guesses = [*from_evidence, *self._guess_part_size(), *self._guess_canonicals_of_preview()]
        if not given.lastmod:
            guesses.insert(0, guess_lastmod(self._why_mtimes_are_untrue(), history))
        if self._is_hook:  # The hook's result must not depend on the day on which it runs.
            guesses = [guess for guess in guesses if guess.key != "news"]

        settings = with_serving_traits(given.with_guesses(guesses), built, self._repository, self._is_hook)
        memo = _memo_of([guess for guess in from_evidence if not style.is_usual(guess)], settings)
        translations = translations_to_keep(settings, built, history) if settings.alternates else None
        if translations:
            settings = settings.with_traits(translations=translations)
            memo[TRANSLATIONS] = ["yes"]
        return WorkedOut(settings, memo)

    def _why_mtimes_are_untrue(self) -> str:
        return why_mtimes_are_unreliable(self._settings, self._repository)

    def _guess_part_size(self) -> list[Guess]:
        if self._settings.traits.theme_reads_sitemap and self._settings.entry_name == SITEMAP_READ_BY_THEME:
            return [
                Guess(
                    "urls-per-part",
                    PROTOCOL_MAX_URLS,
                    f"the theme reads {SITEMAP_READ_BY_THEME}, and cannot read an index",
                )
            ]
        return []

    def _guess_canonicals_of_preview(self) -> list[Guess]:
        """Turn off `obey-canonical` for a preview deploy whose canonical links name the preview's own URL."""
        named_base = self.built.base_of_canonicals() if sign_of_preview() else None
        if named_base and origin_of(named_base) != origin_of(self._settings.base_url):
            return [Guess("obey-canonical", False, f"this preview's canonical links point to {named_base}")]
        return []


def _with_generator(settings: Settings, built: BuiltSite) -> Settings:
    """Return the settings with the generator that the built pages reveal, unless one is already known.

    Also record whether the theme reads the sitemap. This serves a root whose sources are elsewhere.
    """
    # Once fsmap's sitemap is the only one, it records all that the pages would show, so only the home page is opened.
    is_new = bool(built.sitemap) or not os.path.exists(settings.out_folder / settings.entry_name)
    name, typical = marks.generator_of(built, looks_past_home=is_new)
    traits = settings.traits
    return settings.with_traits(
        generator=traits.generator or name,
        theme_reads_sitemap=traits.theme_reads_sitemap or typical.theme_reads_sitemap,
    )


def _memo_of(guesses: list[Guess], settings: Settings) -> Memo:
    """Return the memo to store in the sitemap for the next build, which maps a setting's key to its guessed value.

    A guess is included only if the setting ended up with that value, whether from the guess or from the user.
    """
    memo = {}
    for guess in guesses:
        value = getattr(Settings(**{guess.field: guess.value}), guess.field)
        if getattr(settings, guess.field) == value:
            memo[guess.key] = guess.value if isinstance(guess.value, list) else [guess.shown]
    return memo
