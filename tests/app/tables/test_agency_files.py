"""Encodings, sheets of several tables, fact sheets, months across, and what only a workbook knows."""

import calendar
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from app.tables.options import ReadingOptions
from app.tables.reading import read_file
from models.core.errors import InputError
from models.data.dataset import build_dataset
from models.spec import Spec
from tests.support.core import codes

MONTHS = list(calendar.month_abbr)[1:]


def read(content, **options):
    return read_file(content.encode() if isinstance(content, str) else content, ReadingOptions(**options))


def cells(content, **options):
    return {column.name: column.values for column in read(content, **options).table.columns}


def series(content, target, **spec):
    dataset = build_dataset(read(content).table, Spec(target=target, **spec))
    return dict(zip(map(dataset.timeline.label, dataset.panel.time), dataset.panel.target.tolist(), strict=True))


def over_figures(header, encoding):
    return (header + "".join(f"\r\n{2000 + row},{100 + 7 * row}" for row in range(20))).encode(encoding)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("Année,Véhicules", "cp1252"), ("Jahr,Fahrgäste", "cp1252"), ("Ano,População", "cp1252"),
        ("År,Køretøjer", "cp1252"), ("year,cost €", "cp1252"), ("Rok,Pasażerowie", "cp1250"),
        ("Год,Пассажиры", "cp1251"), ("年份,汽车", "gbk"), ("年份,汽車數量", "big5"), ("年度,輸送人員", "cp932"),
        ("연도,승객수", "cp949"), ("year,£", "utf-8"), ("Année,x", "utf-16"), ("Année,x", "utf-16-le"),
    ],
)  # fmt: skip
def test_a_short_header_is_read_as_written(header, encoding):
    assert list(cells(over_figures(header, encoding))) == header.split(",")


@pytest.mark.parametrize("rows", [5, 20, 3000])
def test_a_doubtful_encoding_shows_its_readings(rows):
    content = ("year,fare\n" + "".join(f"{row},£{1 + row / 100:.2f}\n" for row in range(rows))).encode("cp1252")
    with pytest.raises(InputError, match=r"'£1.00 [^']*' in cp1252") as refusal:
        read(content)
    assert refusal.value.code == "ambiguous_encoding"
    assert cells(content, encoding="cp1252")["fare"][:2] == [1, 1.01]


def routes(name, labels):
    return f"{name},year,riders\n" + "".join(
        f"{label},{year},{year + 50 * at}.5\n" for at, label in enumerate(labels) for year in (2019, 2020, 2021)
    )


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("route", ["1.1", "1.10", "1.2"]),
        ("corridor", ["1.1", "1.10", "1.2"]),
        ("Line no.", ["1.10", "1.20"]),
        ("n", ["123456789012345678901", "123456789012345678902"]),
    ],
)
def test_figures_that_name_series_stay_apart(name, labels):
    assert cells(routes(name, labels))[name][::3] == labels


def test_a_fare_typed_in_two_ways_is_a_number():
    text = "city,year,fare\nA,2019,2.5\nA,2020,2.5\nB,2019,2.50\nB,2020,2.50\n"
    assert cells(text)["fare"] == [2.5] * 4


def beside(gap):
    return f"Day,Daily{gap},Month,Monthly\n" + "".join(
        f"2022-01-{row:02},{row}{gap}," + (f"2020-{row:02}-01,{100 * row}\n" if row <= 6 else ",\n")
        for row in range(1, 21)
    )


@pytest.mark.parametrize("gap", [",", ",,", ""])
def test_tables_side_by_side_keep_their_own_times(gap):
    assert series(beside(gap), "Monthly") == {f"2020-{month:02}-01": 100 * month for month in range(1, 7)}
    assert series(beside(gap), "Daily") == {f"2022-01-{day:02}": day for day in range(1, 21)}
    assert list(cells(beside(gap), table=2)) == ["Month", "Monthly"]
    with pytest.raises(InputError, match="no table 3"):
        read(beside(gap), table=3)


def test_blocks_of_equal_length_are_apart_only_if_their_times_differ():
    def blocks(shift):
        return "year,cars,,year,vans\n" + "".join(f"{y},{y % 10},,{y + shift},{y % 7}\n" for y in range(2010, 2016))

    assert (read(blocks(0)).table.n_rows, read(blocks(3)).table.n_rows) == (6, 12)
    assert min(series(blocks(3), "vans")) == 2013


FACTS = "Unit,Number,Number\nSeries Type,Original,Trend\nCollection Month,3,3\nSeries Start,2020-03-01,2020-03-01\n"
QUARTERS = "2020-03-01,1,4\n2020-06-01,2,5\n2020-09-01,3,6\n"


@pytest.mark.parametrize(
    "top",
    [
        f",Bus,Rail\n{FACTS}Series ID,A1X,A2Y\n",
        f",Bus,Rail\n{FACTS}No. Obs,3,3\n",
        "G1 TRIPS\nTitle,Bus,Rail\nFrequency,Quarterly,Quarterly\nUnits,m,m\n\n\nSource,X,X\nSeries ID,GB,GR\n",
    ],
)
def test_lines_of_facts_under_the_titles_are_skipped(top):
    assert list(cells(top + QUARTERS).items())[1:] == [("Bus", [1, 2, 3]), ("Rail", [4, 5, 6])]
    assert "rows_left_out" in codes(read(top + QUARTERS).warnings)


@pytest.mark.parametrize("units", ["2015=100;in (%);in (%)", "2015=100;in (%);Mio. EUR"])
@pytest.mark.parametrize("repeats_year", [True, False])
def test_a_year_and_a_month_in_unnamed_columns_make_one_series(units, repeats_year):
    rows = "".join(
        f"{year if repeats_year or month == 1 else ''};{MONTHS[month - 1]};{year - 1927}.{month:02};.;+0.{month}\n"
        for year in (1991, 1992)
        for month in range(1, 13)
    )
    found = series(f"Table 1\nPrices;;;;\n;;Index;On the year;On the month\n;;{units}\n{rows}____\n© Office\n", "Index")
    assert (len(found), found["1991-01-01"], found["1992-12-01"]) == (24, 64.01, 65.12)


def across(years, names, extra=""):
    figures = iter(range(1, 100))
    rows = (f"{year}," + ",".join(str(next(figures)) for _ in names) + ",999" * bool(extra) for year in years)
    return f"Year,{','.join(names)}{extra}\n" + "\n".join(rows)


@pytest.mark.parametrize(
    ("content", "first", "last"),
    [
        (across([2020, 2021], MONTHS), "2020-01-01", "2021-12-01"),
        (across([2020, 2021], list(map(str, range(1, 13)))), "2020-01-01", "2021-12-01"),
        (across([2020, 2021], MONTHS, ",Total"), "2020-01-01", "2021-12-01"),
        (across([2020, 2021], [f"{month}月" for month in range(1, 13)]), "2020-01-01", "2021-12-01"),
        (across(["2020/21", "2021/22"], MONTHS[3:] + MONTHS[:3]), "2020-04-01", "2022-03-01"),
        (across(range(2018, 2024), ["Q1", "Q2", "Q3", "Q4"]), "2018-01-01", "2023-10-01"),
    ],
)
def test_months_across_the_top_become_rows(content, first, last):
    found = cells(content)
    assert (list(found), found["value"]) == (["date", "value"], list(range(1, 25)))
    assert (found["date"][0], found["date"][-1], sorted(found["date"])) == (first, last, found["date"])


def test_months_down_the_side_of_fiscal_years():
    rows = "".join(f"{month},{at},{at + 12}\n" for at, month in enumerate(MONTHS[3:] + MONTHS[:3], 10))
    found = series(f"Month,2020/21,2021/22\n{rows}", "value", features=[])
    assert (found["2020-04-01"], found["2021-01-01"], found["2022-03-01"]) == (10, 19, 33)


def test_questions_are_not_quarters():
    assert len(cells(across([2020, 2021], ["Q1", "Q2", "Q3", "Q4", "Q5"]))) == 6


def workbook(rows, merged=(), formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    for letter, number_format in formats:
        for cell in book.active[letter]:
            cell.number_format = number_format
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_a_merged_value_fills_its_cells():
    rows = [[None, "Fares"], [None, "year", "fare", "n"], *([None, 2019 + at, 1.5 + at, at] for at in range(4))]
    content = workbook(rows, ["B1:D1", "C3:C5"])
    assert cells(content) == {"year": [2019, 2020, 2021, 2022], "fare": [1.5, 1.5, 1.5, 4.5], "n": [0, 1, 2, 3]}
    assert "C3" in read(content).warnings[0].message
    wide = workbook([["zone", 2019, 2020, 2021], ["A", 1.5, None, 2.5], ["B", 3, 4, 5]], ["B2:C2"])
    assert cells(wide)["value"] == [1.5, 1.5, 2.5, 3, 4, 5]


def test_a_formula_with_no_saved_value_is_named():
    [warning] = read(workbook([["year", "n"], [2019, 1], [2020, "=B2+1"], [2021, 3]])).warnings
    assert (warning.code, "B3" in warning.message) == ("unsaved_formulas", True)
    with pytest.raises(InputError, match="A2, B2"):
        read(workbook([["year", "n"], ["=2019", "=1"]]))


def test_a_formula_with_a_saved_value_or_empty_text_is_not():
    buffer, blanked = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["year", 2019, 2020])
        sheet.write(0, 1, "n")
        sheet.write_formula(1, 1, "=1+1", None, 2)
        sheet.write_formula(2, 1, '=""', None, "blank")
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(blanked, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v>blank</v>", b"<v></v>"))
    assert (cells(blanked.getvalue())["n"], read(blanked.getvalue()).warnings) == ([2, None], [])


def test_a_column_remembers_that_it_is_a_percentage():
    def marks(content):
        return [(column.percent, column.values[-1]) for column in read(content).table.columns[1:]]

    assert marks("year,a,b\n2019,40.0%,1\n2020,42.5%,2\n") == [("points", 42.5), (None, 2)]
    assert marks("mode,2019,2020\nbus,40%,41%\n")[1] == ("points", 41)
    rows = [[None, "year", "a", "b", "c"], [None, 2019, 0.4, 40, 0.9], [None, 2020, "42.5%", 42.5, 0.95]]
    found = marks(workbook(rows, formats=[("C", "0.0%"), ("D", '0.0"%"')]))
    assert found == [("fraction", 0.425), ("points", 42.5), (None, 0.95)]


@pytest.mark.parametrize(
    "letter",
    [
        "Dear colleague,\n\nThank you for your letter about the buses.\nWe will reply soon.\n\nYours,\nThe office\n",
        "12 High Street\nMarch 12, 2024\n\nDear Sir,\nThe fare rose to 2.50, as you know.\nWe regret it.\nYours\n",
        "Dear colleague,\nThank you, and welcome to the office.\nYours,\n",
        "{\\rtf1\\ansi{\\fonttbl\\f0 Arial;}\n\\f0 Dear colleague,\\par\n}",
    ],
)
def test_a_letter_is_refused(letter):
    with pytest.raises(InputError, match=r"no table of figures|RTF"):
        read(letter)


def test_a_table_of_labels_alone_is_no_letter():
    assert cells("code,name\nEU,Union of all the countries\nAT,Austria\n")["code"] == ["EU", "AT"]
