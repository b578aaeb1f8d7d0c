import random

import pytest

from app.services.packing import CHUNK_ROWS, pack_table
from models.core.table import Column, Table


@pytest.mark.parametrize("n_rows", [1, CHUNK_ROWS - 1, CHUNK_ROWS, 2 * CHUNK_ROWS + 1])
def test_every_cell_comes_back_with_its_type(n_rows):
    draw = random.Random(n_rows)
    choices = {
        "integer": [0, -1, 2**53, None],
        "number": [1.0, -0.0, 1e22, 5e-324, 0.1 + 0.2, None],
        "text": ["", "1", "a\0b", "北京", None],
    }
    table = Table(tuple(Column(kind, kind, draw.choices(cells, k=n_rows)) for kind, cells in choices.items()))
    assert repr(pack_table(table).unpack()) == repr(table)


def test_the_hash_covers_names_types_and_cells():
    columns = [("a", "number", [1.0]), ("b", "number", [1.0]), ("a", "integer", [1]), ("a", "number", [2.0])]
    assert len({pack_table(Table((Column(*column),))).sha256() for column in columns}) == len(columns)
