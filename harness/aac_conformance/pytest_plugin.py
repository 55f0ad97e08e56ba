"""One pytest item a vector. pytest loads this module in every project, so it imports the suite only on demand."""

import warnings
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("aac-conformance")
    group.addoption("--aac-seed", type=int, metavar="N", help="the seed of the vectors' fresh values (default: random)")
    group.addoption("--aac-strict", action="store_true", help="let conformance warnings fail")


def conformance_tests(
    adapter: Any,
    *,
    base: Literal["05", "06"] | None = None,
    only: Sequence[str] = (),
    vectors: Sequence[str | PathLike[str]] = (),
    known_failures: str | PathLike[str] | None = None,
) -> Callable[..., None]:
    """A test function, for a test module to keep under a name that starts with `test_`.

    `adapter` is what `run --import` takes. The keywords are `run`'s options of the same names.
    """
    from aac_conformance.certify.run.in_process import InProcessSuite
    from aac_conformance.support.errors import CannotRun

    patterns = [only] if isinstance(only, str) else only
    try:
        suite = InProcessSuite(
            adapter, base, patterns, [*map(Path, vectors)], Path(known_failures) if known_failures else None
        )
    except CannotRun as error:
        raise pytest.Collector.CollectError(f"aac-conformance: {error}") from None

    @pytest.mark.parametrize("vector_id", suite.items)
    def test(vector_id: str, pytestconfig: pytest.Config) -> None:
        __tracebackhide__ = True
        action, message = suite.decide(
            vector_id, pytestconfig.getoption("aac_seed"), pytestconfig.getoption("aac_strict")
        )
        if action == "fail":
            pytest.fail(message, pytrace=False)
        elif action == "skip":
            pytest.skip(message)
        elif action == "xfail":
            pytest.xfail(message)
        elif action == "warn":
            warnings.warn(message, stacklevel=1)

    return test
