"""Callbacks that follow long work, and stop it by raising."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Hears the share of the work that is done, at least every second or so."""

JobProgress = Callable[[str, float], None]
"""Hears a job's phase as well."""


def no_progress(*heard: object) -> None:
    """For callers that do not follow progress."""


def progress_within(progress: Progress, start: float, end: float) -> Progress:
    """Report one stage's progress as its stretch of the whole."""
    return lambda share: progress(start + share * (end - start))
