import pytest
from pydantic import ValidationError

from app.tables import limits
from app.tables.options import ReadingOptions
from app.tables.reading import read_file
from models.core.errors import InputError


def cells(text, **options):
    return {column.name: column.values for column in read_file(text.encode(), ReadingOptions(**options)).table.columns}


def test_options_settle_what_is_ambiguous():
    assert cells("n\tm\n1,234\t1\n", decimal=",")["n"] == [1.234]
    assert cells("n\tm\n1,234\t1\n", decimal=".")["n"] == [1234]
    assert cells("day,n\n01/02/2020,1\n", day_first=True)["day"] == ["2020-02-01"]
    assert cells("day,n\n01/02/2020,1\n", day_first=False)["day"] == ["2020-01-02"]
    assert cells("year n\n2020 1\n", delimiter="space") == {"year": [2020], "n": [1]}
    assert cells("2020,1\n", header_row=0) == {"column_1": [2020], "column_2": [1]}
    assert cells("line,n\n7,1\n", text_columns=["LINE"])["line"] == ["7"]


def test_header_rows_are_joined():
    found = cells(",Rural,,Urban,\nstate,cars,vans,cars,vans\nA,1,2,3,4\n", header_row=1, header_rows=2)
    assert found == {"state": ["A"], "Rural cars": [1], "Rural vans": [2], "Urban cars": [3], "Urban vans": [4]}


@pytest.mark.parametrize(
    "text",
    [
        "what,code,2020,2019\ncars,C,2,1\ngdp,G,4,3\n",
        "what,year,value,flag\ncars,2019,1,\ncars,2020,2,b\ngdp,2019,3,e\ngdp,2020,4,\n",
    ],
)
def test_indicators_become_columns(text):
    assert cells(text, columns_from="what") == {"year": [2019, 2020], "cars": [1, 2], "gdp": [3, 4]}


def test_the_reading_is_accounted_for():
    reading = read_file("汽车保有量\n年份;汽车\n2019;1,5\n2020;待定\n2021;2,5\n数据来源\n".encode("gbk"))
    how = reading.how
    assert (how.encoding, how.delimiter, how.decimal, how.header_row) == ("gb18030", ";", ",", 2)
    assert [(run.first, run.reason) for run in how.skipped_rows] == [(1, "title"), (6, "note")]
    (warning,) = reading.warnings
    assert "row 4" in warning.message
    assert "汽车" in warning.message


@pytest.mark.parametrize("options", [{"encoding": "zip"}, {"encoding": "no"}, {"delimiter": '"'}, {"header_rows": 2}])
def test_impossible_options_are_refused(options):
    with pytest.raises(ValidationError):
        ReadingOptions(**options)


@pytest.mark.parametrize(
    ("start", "repeated", "count", "named"),
    [
        ("a\n", "1\n", limits.MAX_ROWS + 2 * limits.MAX_SPARE_ROWS, "1,000,000 rows"),
        ("", "a,", limits.MAX_COLUMNS + 1, "2,000 columns"),
        ("a,b\n1,", "x", limits.MAX_CELL_CHARACTERS + 1, "32,767 characters"),
    ],
)
def test_a_limit_is_named(start, repeated, count, named):
    with pytest.raises(InputError, match=named):
        cells(start + repeated * count)
