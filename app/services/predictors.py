"""Models held in memory, so that a prediction costs no query and outlives a database failure."""

import asyncio
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import structlog

from app.db.sessions import UNAVAILABLE
from app.services.models import ModelEntry, find_models, load_document, pin_warnings
from app.services.offload import Offloader
from app.services.provenance import inherited_labels
from app.services.store import Store
from models.core.errors import Notice
from models.serving.prediction import Predictor
from models.stored.model import load_model

FOLLOW_SECONDS = 0.5
MAX_HELD = 500

log = structlog.get_logger()


@dataclass(frozen=True)
class Served:
    """A model that is ready to predict. It travels to a helper process as its document."""

    entry: ModelEntry
    document: bytes
    predictor: Predictor
    labels: list[Notice]
    """Warnings that go with its every answer."""

    @property
    def nbytes(self) -> int:
        return len(self.document) + self.predictor.nbytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _serve_in_helper, (self.entry, self.document, self.predictor.hides_history, self.labels)

    @cached_property
    def by_name(self) -> "Served":
        """For a caller who asked for a name, and not for this version."""
        return replace(self, labels=[*self.labels, *pinned]) if (pinned := pin_warnings(self.entry)) else self

    @cached_property
    def for_predict_only(self) -> "Served":
        return replace(self, predictor=self.predictor.hiding_history())


def _serve(entry: ModelEntry, document: bytes) -> Served:
    model = load_model(document)
    return Served(entry, document, Predictor(model), inherited_labels(notice.code for notice in model.card.warnings))


_serve_again = lru_cache(maxsize=1)(_serve)


def _serve_in_helper(entry: ModelEntry, document: bytes, hides_history: bool, labels: list[Notice]) -> Served:
    served = _serve_again(entry, document)
    return replace(served.for_predict_only if hides_history else served, labels=labels)


def _references(entry: ModelEntry) -> list[str]:
    if entry.name is None:
        return [entry.id]
    return [entry.id, f"{entry.name}@{entry.version}", *([entry.name] if entry.current else [])]


class Predictors:
    """The most recently used models, up to a number of bytes. Use it from the event loop only."""

    def __init__(self, store: Store, offloader: Offloader, *, max_bytes: int) -> None:
        self._store = store
        self._offloader = offloader
        self._max_bytes = max_bytes
        self._held: OrderedDict[str, Served] = OrderedDict()
        self._ids: dict[str, str] = {}
        self._changing = asyncio.Lock()  # so that an older reading of the database never overwrites a newer one

    def __len__(self) -> int:
        return len(self._held)

    @property
    def nbytes(self) -> int:
        return sum(served.nbytes for served in self._held.values())

    def peek(self, reference: str) -> Served | None:
        model_id = self._ids.get(reference)
        if model_id is None:
            return None
        self._held.move_to_end(model_id)
        return self._held[model_id]

    async def get(self, reference: str, *, predict_only: bool = False) -> Served:
        served = self.peek(reference) or await self._load(reference)
        served = served.by_name if served.entry.pinned and reference == served.entry.name else served
        return served.for_predict_only if predict_only else served

    async def _load(self, reference: str) -> Served:
        async with self._changing:
            if served := self.peek(reference):
                return served
            entry, document = await self._store.read(load_document, reference)
            served = await self._offloader.run(_serve, entry, document, heavy=False)
            if entry.current and (former := self.peek(entry.name or "")):
                self._held[former.entry.id] = replace(former, entry=replace(former.entry, current=False))
            self._held[entry.id] = served
            self._held.move_to_end(entry.id)
            excess = self.nbytes - self._max_bytes
            while len(self._held) > MAX_HELD or (excess > 0 and len(self._held) > 1):
                excess -= self._held.popitem(last=False)[1].nbytes
            self._index()
            return served

    async def refresh(self) -> None:
        """Catch up with deletions, renames, pins and new versions. While the database is down, nothing changes."""
        async with self._changing:
            if not self._held:
                return
            with suppress(*UNAVAILABLE):
                entries = {entry.id: entry for entry in await self._store.read(find_models, list(self._held))}
                self._held = OrderedDict(
                    (model_id, replace(served, entry=entries[model_id]))
                    for model_id, served in self._held.items()
                    if model_id in entries
                )
                self._index()

    async def follow(self) -> None:
        """Run for the life of the process, to see what other processes change."""
        while True:
            await asyncio.sleep(FOLLOW_SECONDS)
            try:
                await self.refresh()
            except Exception:  # stopping here would serve stale models for ever
                log.exception("could not check the loaded models")

    def _index(self) -> None:
        self._ids = {name: model_id for model_id, held in self._held.items() for name in _references(held.entry)}
