"""Marks the failures that `make check-features` reruns: a number that is out of tolerance. See docs/architecture.md."""

import operator
from numbers import Real

from _pytest.python_api import ApproxBase

INEQUALITIES = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_out_of_tolerance(op, left, right):
    if op == "==":
        return isinstance(right, ApproxBase) and left != right
    return op in INEQUALITIES and isinstance(left, Real) and isinstance(right, Real) and not INEQUALITIES[op](left, right)


def pytest_assertrepr_compare(op, left, right):
    return [f"{left!r} {op} {right!r} (out of tolerance)"] if is_out_of_tolerance(op, left, right) else None
