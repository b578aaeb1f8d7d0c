"""The two ways in which swarmcast speaks up: a refusal and a warning."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

MAX_NAMED = 20


class SwarmcastError(Exception):
    """A refusal with a stable `code`, a message for people, and the rows (from 1) and columns at fault."""

    def __init__(self, code: str, message: str, *, rows: Iterable[int] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.rows = [int(row) for row in islice(rows, MAX_NAMED)]
        self.columns = list(islice(columns, MAX_NAMED))

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets an error cross from one process to another whole."""
        return type(self), (self.code, self.message), self.__dict__


class InputError(SwarmcastError):
    """The caller's table, spec or request cannot be used as it stands."""


class ForbiddenError(SwarmcastError):
    """The answer would show what the caller may not see."""


@dataclass(frozen=True)
class Notice:
    """A warning that travels with a result."""

    code: str
    message: str


def listing(items: Iterable[object], most: int = 8, *, quoted: bool = True) -> str:
    """Join items for a message, cutting a long list short."""
    shown = [repr(item) if quoted and isinstance(item, str) else str(item) for item in items]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest
