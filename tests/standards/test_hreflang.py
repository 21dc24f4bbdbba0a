"""Tests which hreflang codes are accepted, and the fixes that are suggested."""

import subprocess
import sys

import pytest

from fsmap.standards.hreflang import is_well_formed, problem_with


@pytest.mark.parametrize("code", ["en", "EN-gb", "zh-Hans", "zh-hant-tw", "ru-Cyrl-RU", "uk", "x-default", "X-Default"])
def test_codes_that_google_takes(code):
    assert problem_with(code) is None


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        ("jp", "ja"),
        ("jp-JP", "ja-JP"),
        ("english", "en"),
        ("en-UK", "en-GB"),
        ("pt_br", "pt-BR"),
        (" en", "en"),
        ("en-", "en"),
        ("default", "x-default"),
        ("us", ""),
        ("eng", ""),
        ("", ""),
        ("日本語", ""),
    ],
)
def test_codes_that_are_no_language_tags(code, fix):
    assert problem_with(code) == (code, False, fix)


@pytest.mark.parametrize(
    ("code", "fix"),
    [
        ("es-419", "es"),
        ("en-eu", "en"),
        ("zh-Hans-UN", "zh-Hans"),
        ("fil", "tl"),
        ("iw-IL", "he-IL"),
        ("de-CH-1996", "de-CH"),
        ("en-x-us", "en"),
        ("haw", ""),
    ],
)
def test_language_tags_that_google_ignores(code, fix):
    assert problem_with(code) == (code, True, fix)


def test_a_fault_reads_as_a_message():
    assert str(problem_with("en-UK")) == "'en-UK' is not a language code (use en-GB)"
    assert str(problem_with("haw")) == "'haw' is a code that Google ignores"


def test_a_well_formed_code_may_still_be_ignored():
    assert all(map(is_well_formed, ["en", "X-DEFAULT", "es-419", "en-EU", "fil", "zh-Hant-TW"]))
    assert not any(map(is_well_formed, ["jp", "en-UK", "english", "iw", "en-Latn", "de-1996", "en_US", ""]))


def test_the_registry_is_not_loaded_at_start_up():
    program = "import sys, fsmap.commands.app, fsmap.standards.hreflang; sys.exit('language_tags' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
