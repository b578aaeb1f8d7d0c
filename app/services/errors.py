"""Refusals that come from the service's state or limits, rather than from the input's content."""

from models.core.errors import SwarmcastError


class NotFoundError(SwarmcastError):
    """Nothing has that id or name."""


class ConflictError(SwarmcastError):
    """The request is sound, but not in the present state of what it names."""


class QueueFullError(SwarmcastError):
    """Too many jobs are waiting."""


class UnavailableError(SwarmcastError):
    """The service could not do it just now."""
