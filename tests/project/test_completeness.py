"""Every function in the registry has a case in `make test`."""

import contextlib
import functools
import importlib
import inspect
import itertools

import pytest

from pirlib.legacy.from_pir import source
from pirlib.legacy.to_pir import call, translator
from pirlib.rewriting import registry
from pirlib.rules.matcher import Matcher


def run_tests_of(*modules):
    """Call each test that needs no fixture, with each of its parameters."""
    for module in map(importlib.import_module, modules):
        for test in (value for name, value in vars(module).items() if name.startswith("test_")):
            tables = [_rows(*mark.args) for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize"]
            for rows in itertools.product(*tables):
                arguments = {name: value for row in rows for name, value in row.items()}
                if arguments.keys() == inspect.signature(test).parameters.keys():
                    test(**arguments)


def _rows(names, values):
    return [{names: value} if isinstance(names, str) else dict(zip(names, value, strict=True)) for value in values]


@contextlib.contextmanager
def all_are_used(*tables):
    """A function counts once it has run to its end."""
    unused = {function.__name__ for table in tables for function in table.values()}

    def noting(function):
        @functools.wraps(function)
        def noted(*arguments):
            result = function(*arguments)
            unused.discard(function.__name__)
            return result

        return noted

    with pytest.MonkeyPatch.context() as patch:
        for table in tables:
            for name, function in table.items():
                patch.setitem(table, name, noting(function))
        translator.rule_for.cache_clear()
        yield
    translator.rule_for.cache_clear()
    assert not unused, " ".join(sorted(unused))


def test_every_formula_is_evaluated():
    with all_are_used(registry.REWRITES):
        run_tests_of("tests.pirlib.rules.test_formulas", "tests.pirlib.rewrites.test_rewrites")


def test_every_translation_has_a_case():
    with all_are_used(call.TRANSLATIONS, source.TRANSLATIONS):
        run_tests_of(
            "tests.pirlib.legacy.test_rules",
            "tests.pirlib.legacy.test_translation",
            "tests.pirlib.legacy.test_from_pir",
        )


def test_every_condition_and_group_holds_in_some_case(monkeypatch):
    unused = {*registry.CONDITIONS, *registry.MODEL_CONDITIONS, *registry.GROUPS}
    search = Matcher.search

    def noting(*arguments):
        hits = search(*arguments)
        unused.difference_update(name for rule, _ in hits for name in (rule.when, rule.among))
        return hits

    monkeypatch.setattr(Matcher, "search", noting)
    run_tests_of(*(f"tests.pirlib.rules.{name}" for name in ("test_formulas", "test_refusals", "test_targets", "test_cures", "test_empty_inputs")))  # fmt: skip
    assert not unused, " ".join(sorted(unused))
