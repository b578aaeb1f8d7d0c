"""What a report opens with."""

from models.core.schema import Frozen


class Finding(Frozen):
    topic: str
    text: str


class Verdict(Frozen):
    headline: str
    findings: list[Finding]
