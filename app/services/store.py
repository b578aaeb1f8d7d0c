"""Calling the services from the event loop, each call in its own thread and transaction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

from anyio import to_thread
from sqlalchemy.orm import Session

from app.db.sessions import Database

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Store:
    database: Database

    async def read(
        self,
        service: Callable[Concatenate[Session, _Arguments], _Result],
        /,
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> _Result:
        def call() -> _Result:
            with self.database.read() as session:
                return service(session, *arguments, **options)

        return await to_thread.run_sync(call, abandon_on_cancel=True)

    async def write(
        self,
        service: Callable[Concatenate[Session, _Arguments], _Result],
        /,
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> _Result:
        """It has been committed when this returns."""

        def call() -> _Result:
            with self.database.write() as session:
                return service(session, *arguments, **options)

        return await to_thread.run_sync(call)
