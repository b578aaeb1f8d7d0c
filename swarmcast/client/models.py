"""`client.models`."""

from collections.abc import Iterable, Iterator
from typing import Any

from swarmcast.client.connection import Connection, path_of
from swarmcast.client.datasets import DatasetRef
from swarmcast.client.encoding import plain
from swarmcast.client.files import File, read_file
from swarmcast.client.results import Model, Tracking
from swarmcast.client.schemas import ModelSummary

ModelRef = ModelSummary | str
"""A model, its id, a name, or `name@3` for one version."""


def model_ref(model: ModelRef) -> str:
    return model if isinstance(model, str) else model.id


class Models:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get(self, model: ModelRef) -> Model:
        return Model.model_validate(self._connection.get(_path(model)))

    def report(self, model: ModelRef, *, title: str | None = None, units: str | None = None) -> str:
        """One HTML page that says how far to trust the model."""
        query = {"title": title, "units": units}
        return self._connection.send("GET", f"{_path(model)}/report", repeatable=True, query=query).decode()

    def track(
        self,
        model: ModelRef,
        dataset: DatasetRef,
        *,
        against: ModelRef | Iterable[ModelRef] = (),
        level: float | None = None,
    ) -> Tracking:
        """Score a model on the dataset's later rows, and the versions in `against` on the same ones."""
        others = [against] if isinstance(against, ModelSummary | str) else against
        query = {"dataset": plain(dataset), "against": [model_ref(other) for other in others], "level": level}
        return Tracking.model_validate(self._connection.get(f"{_path(model)}/tracking", **query))

    def export(self, model: ModelRef) -> bytes:
        """JSON from which a prediction can be recomputed, and which `import_` takes."""
        return self._connection.send("GET", f"{_path(model)}/export", repeatable=True)

    def import_(self, export: File, *, name: str | None = None) -> Model:
        """Store an exported model, given as a path or as bytes, as the next version of `name`."""
        reply = self._connection.send(
            "POST",
            "/models/import",
            repeatable=False,
            body=read_file(export),
            query={"name": name},
            headers={"Content-Type": "application/json"},
        )
        return Model.model_validate_json(reply)

    def pin(self, name: str, version: int) -> Model:
        """Have the name answer with this version, whatever is trained later."""
        return self._change("PUT", f"{_path(name)}/pin", repeatable=True, version=version)

    def unpin(self, name: str) -> Model:
        """Have the name answer with its newest version again."""
        return self._change("DELETE", f"{_path(name)}/pin", repeatable=True)

    def roll_back(self, name: str) -> Model:
        """Pin the version before the one that answers now."""
        return self._change("POST", f"{_path(name)}/rollback", repeatable=False)

    def rename(self, model: ModelRef, name: str) -> Model:
        """A bare name takes all its versions along. One model becomes the new name's next version."""
        return self._change("PATCH", _path(model), repeatable=False, name=name)

    def delete(self, model: ModelRef, *, all_versions: bool = False) -> None:
        self._connection.send("DELETE", _path(model), repeatable=False, query={"all_versions": all_versions or None})

    def list(self, *, name: str | None = None, limit: int | None = None) -> Iterator[ModelSummary]:
        """Newest first."""
        items = self._connection.pages("/models", page_size=100, limit=limit, name=name)
        return map(ModelSummary.model_validate, items)

    def _change(self, method: str, path: str, *, repeatable: bool, **body: Any) -> Model:
        reply = self._connection.send(method, path, repeatable=repeatable, body=plain(body) or None)
        return Model.model_validate_json(reply)


def _path(model: ModelRef) -> str:
    return path_of("model", model_ref(model))
