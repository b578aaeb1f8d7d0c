from collections.abc import Callable, Iterable
from itertools import islice

from swarmcast.client import Dataset
from swarmcast.client.reply import Cell
from swarmcast.client.schemas import ExampleView
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import counted, moment

ROWS_SHOWN = 10

DATASET_COLUMNS: dict[str, Callable[[Dataset], object]] = {
    "id": lambda dataset: dataset.id,
    "name": lambda dataset: dataset.name,
    "rows": lambda dataset: f"{dataset.n_rows:,}",
    "columns": lambda dataset: len(dataset.columns),
    "created": lambda dataset: moment(dataset.created_at),
}
EXAMPLE_COLUMNS: dict[str, Callable[[ExampleView], object]] = {
    "name": lambda example: example.name,
    "target": lambda example: example.spec["target"],
    "title": lambda example: example.title,
}


def note_dataset(screen: Screen, dataset: Dataset) -> None:
    """Enough to notice a misread before trusting what follows."""
    screen.note(_describe(dataset))
    screen.warn(dataset.warnings)


def show_dataset(screen: Screen, dataset: Dataset, rows: Iterable[dict[str, Cell]]) -> None:
    def draw() -> None:
        first = list(islice(rows, ROWS_SHOWN))
        screen.line(_describe(dataset), "bold")
        screen.table(
            [(column.name, [row[column.name] for row in first]) for column in dataset.columns],
            left=[position for position, column in enumerate(dataset.columns) if column.type == "text"],
        )

    screen.result(dataset, draw)
    screen.warn(dataset.warnings)


def _describe(dataset: Dataset) -> str:
    how = dataset.how.model_dump() if dataset.how else {}
    facts = [counted(dataset.n_rows, "row"), counted(len(dataset.columns), "column")]
    if len(how.get("sheets", ())) > 1:
        facts.append(f"from the sheet {how['sheet']!r}")
    if how.get("decimal") == ",":
        facts.append("decimal commas")
    if skipped := how.get("n_skipped_rows"):
        facts.append(f"{counted(skipped, 'row')} of titles, notes or totals skipped")
    if reshaping := how.get("reshaping"):
        facts.append(f"reshaped ({', '.join(reshaping).replace('_', ' ')})")
    return f"{dataset.name or dataset.id}: {', '.join(facts)}."
