"""What a report opens with."""

import math

from models.core.schema import Frozen


class Finding(Frozen):
    topic: str
    text: str


class Verdict(Frozen):
    headline: str
    findings: list[Finding]


def is_tie(one: float, other: float) -> bool:
    """Rounding noise between two methods that give the same answers is neither a win nor a defeat."""
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-12)
