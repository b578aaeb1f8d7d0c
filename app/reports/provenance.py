"""Recognising a bundled example by its data hash, to give its source and say if it is synthetic."""

from functools import cache

from app.services.packing import pack_table
from app.tables.reading import read_file
from examples import EXAMPLES
from models.schema import Frozen


class Provenance(Frozen):
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool


def provenance_of(data_sha256: str) -> Provenance | None:
    return _examples_by_hash().get(data_sha256)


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
