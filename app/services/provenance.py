"""Where a table comes from: a bundled example is known by its data hash, and synthetic data stays labelled."""

from collections.abc import Iterable
from functools import cache

from app.services.packing import pack_table
from app.tables.reading import read_file
from examples import EXAMPLES
from models.core.errors import Notice
from models.core.schema import Frozen

SYNTHETIC = Notice("synthetic_data", "This rests on synthetic data, and supports no claim about accuracy.")


class Provenance(Frozen):
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool


def provenance_of(data_sha256: str) -> Provenance | None:
    return _examples_by_hash().get(data_sha256)


def labels_of(data_sha256: str) -> list[Notice]:
    example = provenance_of(data_sha256)
    return [SYNTHETIC] if example and example.synthetic else []


def inherited_labels(warning_codes: Iterable[str]) -> list[Notice]:
    """What passes from a dataset to the datasets, jobs and models made from it, and from a model to its answers."""
    return [SYNTHETIC] if SYNTHETIC.code in warning_codes else []


def with_unit(column: str, provenance: Provenance | None) -> str:
    return f"{column} ({provenance.units[column]})" if provenance and column in provenance.units else column


@cache
def _examples_by_hash() -> dict[str, Provenance]:
    return {
        pack_table(read_file(example.read_bytes()).table).sha256(): Provenance.model_validate(
            example, from_attributes=True
        )
        for example in EXAMPLES.values()
    }
