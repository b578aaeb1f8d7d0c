"""What every command on the client shares: where the service is, `--json`, and how a failure ends."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from swarmcast.client import SwarmcastError
    from swarmcast.terminal.screen import Screen

Command = Callable[..., None]


class Exit(IntEnum):
    """2 is click's own, for a faulty command line."""

    FAILED = 1
    REFUSED = 3
    NOT_FOUND = 4
    UNREACHABLE = 5
    TIMED_OUT = 6
    INTERRUPTED = 130


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, listed in this order."""
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def with_client(command: Command) -> Command:
    """Call the command with a client and a screen before its own arguments."""

    @options(
        click.option("--json", "as_json", is_flag=True, help="Print the result, or the error, as JSON."),
        click.option("--url", metavar="URL", help="The service.  [default: SWARMCAST_URL, or http://127.0.0.1:8000]"),
        click.option("--api-key", metavar="KEY", help="Prefer SWARMCAST_API_KEY: other users can see a command line."),
    )
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from swarmcast.client import Client
        from swarmcast.terminal.screen import Screen

        context = click.get_current_context()
        url, api_key, as_json = (
            arguments.pop(name) or context.meta.get(name) for name in ("url", "api_key", "as_json")
        )
        if context.invoked_subcommand:  # these options may stand before a subcommand as well as after it
            context.meta.update(url=url, api_key=api_key, as_json=as_json)
            return
        screen = Screen(as_json=bool(as_json))
        with reporting_failures(screen), Client(url, api_key) as client:
            command(client, screen, **arguments)

    return run


@contextmanager
def reporting_failures(screen: Screen) -> Iterator[None]:
    from swarmcast.client import SwarmcastError

    try:
        yield
    except SwarmcastError as error:
        screen.error(error)
        raise SystemExit(_exit_code(error)) from None
    except BrokenPipeError:
        raise  # click ends quietly when the reader of a pipe has left
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        screen.error(SwarmcastError("file_error", f"{place}{error.strerror or error}."))
        raise SystemExit(Exit.FAILED) from None
    except KeyboardInterrupt:
        raise SystemExit(Exit.INTERRUPTED) from None


def _exit_code(error: SwarmcastError) -> Exit:
    from swarmcast.client import JobFailedError, NotFoundError, ServiceError, UnreachableError, WaitTimeoutError

    match error:
        case NotFoundError():
            return Exit.NOT_FOUND
        case UnreachableError() | ServiceError(status=429 | 503):
            return Exit.UNREACHABLE
        case WaitTimeoutError():
            return Exit.TIMED_OUT
        case JobFailedError():
            return Exit.FAILED
        case ServiceError(status=status) if status >= 500:
            return Exit.FAILED
    return Exit.REFUSED
