import pytest

from app.tables.rows import read_rows
from models.core.errors import InputError
from models.core.table import Column


def test_numbers_stay_exact_and_strings_are_typed():
    rows = [{"year": "2020年", "id": 2**53 + 1, "x": 0.1 + 0.2, "code": "01"}, {"YEAR ": 2021, "id": 1, "code": "12"}]
    assert read_rows(rows).table.columns == (
        Column("year", "integer", [2020, 2021]),
        Column("id", "integer", [2**53 + 1, 1]),
        Column("x", "number", [0.1 + 0.2, None]),
        Column("code", "text", ["01", "12"]),
    )


@pytest.mark.parametrize("cell", [float("nan"), float("inf"), 10**400, "a\0", "\ud800", [1], {"a": 1}], ids=range(7))
def test_a_cell_that_cannot_be_stored_is_named(cell):
    with pytest.raises(InputError) as refusal:
        read_rows([{"x": 1.5}, {"x": cell}])
    assert (refusal.value.rows, refusal.value.columns) == ([2], ["x"])
