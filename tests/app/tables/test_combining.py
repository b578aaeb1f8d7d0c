import pytest

from app.tables.combining import AppendOptions, JoinOptions, append_tables, join_tables
from app.tables.reading import read_file
from models.core.errors import InputError


def table(text):
    return read_file(text.replace(" ", "\n").encode()).table


def cells(combined):
    return {column.name: column.values for column in combined.table.columns}


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("inner", {"year": [2020], "cars": [2], "gdp": [20]}),
        ("left", {"year": [2019, 2020], "cars": [1, 2], "gdp": [None, 20]}),
        ("outer", {"year": [2019, 2020, 2021], "cars": [1, 2, None], "gdp": [None, 20, 30]}),
    ],
)
def test_a_join_renames_and_reports_unmatched_keys(how, expected):
    options = JoinOptions(on=["year"], how=how, rename_right={"Jahr": "year"})
    joined = join_tables(table("year,cars 2019,1 2020,2"), table("jahr,gdp 2021,30 2020,20"), options)
    assert cells(joined) == expected
    left, right = joined.warnings
    assert "2019" in left.message
    assert "2021" in right.message


def test_one_side_may_repeat_a_key():
    joined = join_tables(table("line,year A,2020 B,2020"), table("year,cpi 2020,5"), JoinOptions(on=["year"]))
    assert cells(joined)["cpi"] == [5, 5]


@pytest.mark.parametrize(
    ("right", "code"),
    [
        ("year,b 2020,1 2020,2", "repeated_keys"),
        ("year,b 1999,1", "no_keys_match"),
        ("year,a 2020,1", "column_repeated"),
    ],
)
def test_a_join_that_would_mislead_is_refused(right, code):
    with pytest.raises(InputError) as refusal:
        join_tables(table("year,a 2020,1 2020,2"), table(right), JoinOptions(on=["year"]))
    assert refusal.value.code == code


def test_appending_matches_names_and_drops_repeated_rows():
    appended = append_tables([table("year,cars 2019,1 2020,2"), table("CARS,Year 2,2020 3.5,2021")], AppendOptions())
    assert cells(appended) == {"year": [2019, 2020, 2021], "cars": [1, 2, 3.5]}
    assert [warning.code for warning in appended.warnings] == ["repeated_rows"]


def test_appended_text_never_turns_numbers_into_text():
    with pytest.raises(InputError, match="cars"):
        append_tables([table("year,cars 2019,1"), table("year,cars 2020,tbc")], AppendOptions())
