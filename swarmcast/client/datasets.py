"""`client.datasets`."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from swarmcast.client.connection import Connection, path_of
from swarmcast.client.encoding import given, plain
from swarmcast.client.files import File, name_of, read_file
from swarmcast.client.reply import Cell
from swarmcast.client.results import Dataset, ExampleDataset
from swarmcast.client.schemas import DryRun, ExampleView
from swarmcast.client.tables import Table, arrow_stream, is_arrow, to_rows

DatasetRef = Dataset | str
"""A dataset, its id, or a name, which means the newest of that name."""


def dataset_ref(dataset: DatasetRef) -> str:
    return dataset if isinstance(dataset, str) else dataset.id


class Datasets:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def upload(self, data: File | Table, *, name: str | None = None, reuse: bool = True, **reading: Any) -> Dataset:
        """Store a file, rows, a DataFrame or an Arrow table. `reading` takes options such as `sheet`.

        A file's name is the default name. `reuse` gives back the name's newest dataset if that holds the same table.
        """
        if "dry_run" in reading:
            raise TypeError("For a dry run, call client.datasets.preview.")
        return Dataset.model_validate_json(self._send_table(data, name, reading, reuse=reuse))

    def preview(self, data: File | Table, **reading: Any) -> DryRun:
        """How `upload` would read a table. Nothing is stored."""
        return DryRun.model_validate_json(self._send_table(data, None, reading, dry_run=True))

    def examples(self) -> list[ExampleView]:
        return [ExampleView.model_validate(item) for item in self._connection.get("/examples")["items"]]

    def load_example(self, name: str) -> ExampleDataset:
        reply = self._connection.send("POST", path_of("example", name), repeatable=True)
        return ExampleDataset.model_validate_json(reply)

    def join(
        self, left: DatasetRef, right: DatasetRef, *, on: str | Sequence[str], name: str | None = None, **options: Any
    ) -> Dataset:
        """A new dataset of both, side by side. `options` are `how`, `rename_left` and `rename_right`."""
        keys = [on] if isinstance(on, str) else on
        body = plain(given(left=dataset_ref(left), right=dataset_ref(right), on=keys, name=name, **options))
        return Dataset.model_validate_json(self._connection.send("POST", "/datasets/join", repeatable=False, body=body))

    def append(
        self, *datasets: DatasetRef, rows: Table | None = None, name: str | None = None, **options: Any
    ) -> Dataset:
        """A new dataset of these, one below the other, and then `rows`. `options` are `rename` and `repeated`."""
        body = plain(given(datasets=list(map(dataset_ref, datasets)), name=name, **options))
        if rows is not None:
            body["rows"] = to_rows(rows)
        reply = self._connection.send("POST", "/datasets/append", repeatable=False, body=body)
        return Dataset.model_validate_json(reply)

    def get(self, dataset: DatasetRef) -> Dataset:
        return Dataset.model_validate(self._connection.get(_path(dataset)))

    def rows(self, dataset: DatasetRef) -> Iterator[dict[str, Cell]]:
        # By id, or a new upload under the same name would supply the later pages.
        return self._connection.pages(f"{_path(self.get(dataset))}/rows", page_size=10_000)

    def download(self, dataset: DatasetRef, format: str = "parquet") -> bytes:
        """The whole table as `parquet`, `feather`, `arrow` (a stream) or `csv`."""
        return self._connection.send("GET", f"{_path(dataset)}/rows", repeatable=True, query={"format": format})

    def profile(self, dataset: DatasetRef, *, time: str | None = None, group: str | None = None) -> dict[str, Any]:
        """Ranges, gaps, likely breaks and correlations."""
        return dict(self._connection.get(f"{_path(dataset)}/profile", time=time, group=group))

    def delete(self, dataset: DatasetRef) -> None:
        self._connection.send("DELETE", _path(dataset), repeatable=False)

    def list(self, *, name: str | None = None, limit: int | None = None) -> Iterator[Dataset]:
        """Newest first."""
        return map(Dataset.model_validate, self._connection.pages("/datasets", page_size=100, limit=limit, name=name))

    def _send_table(
        self,
        data: File | Table,
        name: str | None,
        reading: dict[str, Any],
        *,
        reuse: bool = False,
        dry_run: bool = False,
    ) -> bytes:
        body: bytes | dict[str, Any]
        if isinstance(data, str | os.PathLike | bytes):
            body, name = read_file(data), name_of(data) if name is None else name
        elif is_arrow(data):
            body = arrow_stream(data)
        else:
            body = {"rows": to_rows(data)}
        reuse = reuse and name is not None
        query = {**reading, "name": name, "dry_run": dry_run or None, "reuse": reuse or None}
        return self._connection.send("POST", "/datasets", repeatable=dry_run or reuse, body=body, query=query)


def _path(dataset: DatasetRef) -> str:
    return path_of("dataset", dataset_ref(dataset))
