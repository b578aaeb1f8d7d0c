"""Files in the shapes that agencies publish and people save, each with its right reading."""

import csv
import io
import random
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from app.tables.options import ReadingOptions
from app.tables.reading import read_file
from models.core.errors import InputError

CARS = {"year": [2019, 2020, 2021], "cars": [1.5, 2.5, 3.5], "gdp": [10, 20, 30]}
HEAD = "year,cars,gdp\n"
ROWS = "2019,1.5,10\n2020,2.5,20\n2021,3.5,30\n"
PAIR = {"year": [2019, 2020, 2021], "cars": [1.5, 2.5, 3.5]}
PAIR_ROWS = "2019,1.5\n2020,2.5\n2021,3.5\n"
LONG = {"region": ["A", "A", "B", "B"], "year": [2019, 2020, 2019, 2020], "value": [1, 2, 3, 4]}


def read(content, **options):
    return read_file(content.encode() if isinstance(content, str) else content, ReadingOptions(**options))


def cells(content, **options):
    return {column.name: column.values for column in read(content, **options).table.columns}


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


SHAPES = {
    "title": ("Cars, by year\n\n" + HEAD + ROWS, CARS),
    "title_that_is_a_year": ("Cars\n2021\n\n" + HEAD + ROWS, CARS),
    "export_details": ("Source,Office\nExported,2024-01-31\nRows,3\n\n" + HEAD + ROWS, CARS),
    "details_without_a_gap": ("Source,Office\nExported,2024-01-31\n" + HEAD + ROWS, CARS),
    "details_over_two_columns": ("Source,Office\nRows,3\n\nyear,cars\n" + PAIR_ROWS, PAIR),
    "comment_lines": ("# made by the office, 2024\n# units: million\n" + HEAD + ROWS, CARS),
    "separator_line": ("sep=;\n" + (HEAD + ROWS).replace(",", ";"), CARS),
    "padding": ('"year" , "cars" , "gdp" \n' + ROWS.replace(",", " , "), CARS),
    "units_row": (HEAD + ",million,billion\n" + ROWS, CARS),
    "one_unit": (HEAD + ",$,-\n" + ROWS, CARS),
    "riders_to_date": ("day,year to date\n1,45292\n2,45900\n", {"day": [1, 2], "year to date": [45292, 45900]}),
    "group_row": (",Transport,Economy\n" + HEAD + ROWS, {"year": CARS["year"], "*": None}),
    "total_row": (HEAD + ROWS + "Total,7.5,60\n", CARS),
    "numbered_footnotes": (HEAD + ROWS + "\n1,Provisional figures,\n2,Revised,\n", CARS),
    "footnote_without_a_gap": (HEAD + ROWS + "1,Provisional figures,\n", CARS),
    "footer_with_commas": (HEAD + ROWS + "Source: Office, Table 3, page 4, 2024\n", CARS),
    "footer_with_a_year": (HEAD + ROWS + "\nLast updated:,2024\n", CARS),
    "legend": ("year,cars\n" + PAIR_ROWS + "\nSpecial value\n:,not available\n", PAIR),
    "repeated_header": (HEAD + ROWS.replace("2021", HEAD + "2021"), CARS),
    "second_table": (HEAD + ROWS + "\nTable 2\nyear,buses,trams\n2019,7,8\n2020,9,9\n", CARS),
    "blank_rows": (HEAD + "\n" + ROWS.replace("\n", "\n,,\n"), CARS),
    "one_row": (HEAD + "2030,1.5,10\n", {"year": [2030], "cars": [1.5], "gdp": [10]}),
    "one_column": ("year\n2030\n2031\n", {"year": [2030, 2031]}),
    "one_cell": ("line\nA\n", {"line": ["A"]}),
    "future_row": (HEAD + "2020,1,2\n2021,,\n", {"year": [2020, 2021], "cars": [1, None], "gdp": [2, None]}),
    "values_like_years": (
        "line,opened,riders\nA,1990,2050\nB,2001,35\nC,2005,40\n",
        {"line": ["A", "B", "C"], "opened": [1990, 2001, 2005], "riders": [2050, 35, 40]},
    ),
    "stray_in_first_row": (HEAD + "2019,tbc,10\n2020,2.5,20\n2021,3.5,30\n", CARS | {"cars": [None, 2.5, 3.5]}),
    "stray_in_last_row": ("year,cars\n2019,1.5\n2020,2.5\n2021,tbc\n", PAIR | {"cars": [1.5, 2.5, None]}),
    "row_of_words": (
        HEAD + "2019,1.5,10\n2020,strike,strike\n2021,3.5,30\n",
        CARS | {"cars": [1.5, None, 3.5], "gdp": [10, None, 30]},
    ),
    "first_row_of_words": (
        HEAD + "2019,strike,strike\n2020,2.5,20\n2021,3.5,30\n",
        CARS | {"cars": [None, 2.5, 3.5], "gdp": [None, 20, 30]},
    ),
    "line_names": (
        "line,fare\n1,2.5\n2,2.5\n7,3\nA,3\nN,3.5\n7X,4\n",
        {"line": ["1", "2", "7", "A", "N", "7X"], "fare": [2.5, 2.5, 3, 3, 3.5, 4]},
    ),
    "namibia": ("geo,n\nNA,1\nZA,2\n", {"geo": ["NA", "ZA"], "n": [1, 2]}),
    "codes": ("fips,n\n01,1\n12,2\n", {"fips": ["01", "12"], "n": [1, 2]}),
    "series_named_total": (
        "line,year,n\nA,2030,1\nB,2030,2\nTotal,2030,3\n",
        {"line": ["A", "B", "Total"], "year": [2030] * 3, "n": [1, 2, 3]},
    ),
    "years_across": ("region,2020,2019\nA,2,1\nB,4,3\n", LONG),
    "databank": (
        "region,2019 [YR2019],2020 [YR2020]\nA,1,2\nB,3,4\n,,\nData from database: WDI,,\nLast Updated: 01/02/2024,,\n",
        LONG,
    ),
    "fiscal_across": ("region,2019/20,2020/21\nA,1,2\nB,3,4\n", LONG),
    "change_after_years": ("region,2019,2020,Change (%)\nA,1,2,100\nB,3,4,33\n", LONG),
    "group_over_years": (",Cars,\nregion,2019,2020\nA,1,2\nB,3,4\n", LONG),
    "units_under_years": ("region,2019,2020\n,Anzahl,Anzahl\nA,1,2\nB,3,4\n", LONG),
    "label_name_under_years": (",2019,2020\nregion,,\nA,1,2\nB,3,4\n", LONG),
    "merged_labels": ("region,year,value\nA,2019,1\n,2020,2\nB,2019,3\n,2020,4\n", LONG),
    "sections": (
        "year,value\nA,\n2019,1\n2020,2\nB,\n2019,3\n2020,4\n",
        {"*": None, "year": LONG["year"], "value": LONG["value"]},
    ),
    "one_year_across": ("region,2020\nA,1\nB,3\n", {"region": ["A", "B"], "2020": [1, 3]}),
    "wide_values_like_years": ("region,2019,2020\nA,1950,2010\nB,3,4\n", LONG | {"value": [1950, 2010, 3, 4]}),
    "first_row_like_years": (
        "region,cars,vans\nA,1950,2010\nB,3,4\nC,5,6\n",
        {"region": ["A", "B", "C"], "cars": [1950, 3, 5], "vans": [2010, 4, 6]},
    ),
    "first_value_like_a_year": ("region,cars\nA,2020\nB,3\nC,5\n", {"region": ["A", "B", "C"], "cars": [2020, 3, 5]}),
    "withheld_row": (
        "region,cars,vans\nA,1,2\nB,secret,secret\nC,5,6\n",
        {"region": ["A", "B", "C"], "cars": [1, None, 5], "vans": [2, None, 6]},
    ),
    "two_strays": (
        "year,n\n2018,tbc\n2019,1.5\n2020,strike\n2021,2.5\n2022,3\n",
        {"year": [2018, 2019, 2020, 2021, 2022], "n": [None, 1.5, None, 2.5, 3]},
    ),
    "flagged_among_real_numbers": (
        workbook(A=[["year", "n"], [2019, 1100], [2020, "1,234 [p]"]]),
        {"year": [2019, 2020], "n": [1100, 1234]},
    ),
    "rule_under_the_header": (HEAD + "---,---,---\n" + ROWS, CARS),
    "second_wide_table": ("region,2019,2020\nA,1,2\nB,3,4\n\nBuses\nregion,2017,2018\nA,5,6\nB,7,8\n", LONG),
    "revised_year_across": ("region,2019,(R) 2020\nA,1,2\nB,3,4\n", LONG),
    "margin_named_by_units": (",cars,gdp\nyear,number,number\n" + ROWS, CARS),
    "export_stamp": (
        "at,year\n11/10/23 23:00,2019\n11/10/23 23:00,2020\n",
        {"at": ["11/10/23 23:00"] * 2, "year": [2019, 2020]},
    ),
    "merged_years": (
        "year,half,n\n2019,a,1\n,b,2\n2020,a,3\n,b,4\n",
        {"year": [2019, 2019, 2020, 2020], "half": list("abab"), "n": [1, 2, 3, 4]},
    ),
    "packed_keys": (
        "unit,geo\\time\t2020 \t2019 \nNR,AT\t5 b\t: \n",
        {"unit": ["NR"] * 2, "geo": ["AT"] * 2, "year": [2019, 2020], "value": [None, 5]},
    ),
    "flag_columns": (
        "Dataset:,Rail,,,\n,,,,\nTIME,2019,,2020,\nregion,,,,\nA,1,p,2,\nB,3,,4,e\n,,,,\n:,not available,,,\n",
        LONG,
    ),
    "quarters_across": ("region,2020Q1,2020Q2\nA,1,2\n", {"region": ["A", "A"], "*": None, "value": [1, 2]}),
    "destatis": (
        "GENESIS-Tabelle: 46251\nBestand: Deutschland, Stichtag;;\n;Pkw;Lkw\n;Anzahl;Anzahl\n"
        "01.01.2019;47095784;3149263\n01.01.2020;47715977;-\n__________\n"
        "(C)opyright Amt, 2024\nStand: 01.02.2024 / 10:00:00\n",
        {"*": None, "=": [["2019-01-01", "2020-01-01"], [47095784, 47715977], [3149263, None]]},
    ),
    "ons_series": (
        '"Title","CPI"\n"CDID","D7BT"\n"PreUnit",""\n"Unit","Index"\n'
        '"Release date","17-01-2024"\n"Next release","14 February 2024"\n"Important notes",\n'
        '"2019","107.8"\n"2020","108.7"\n"2021","111.6"\n',
        {"Title": [2019, 2020, 2021], "CPI": [107.8, 108.7, 111.6]},
    ),
    "german_numbers": (
        "Jahr;Pkw;Preis\n2019;1.234;2,5\n2020;987;3\n",
        {"Jahr": [2019, 2020], "Pkw": [1234, 987], "Preis": [2.5, 3]},
    ),
    "tabs_and_millions": ("region\tn\nA\t1,234,567\nB\t2,345\n", {"region": ["A", "B"], "n": [1234567, 2345]}),
    "thousands_in_commas": ('year,n\n2019,"1,234"\n2020,"2,345"\n', {"year": [2019, 2020], "n": [1234, 2345]}),
    "three_decimals": ("year,n\n2019,1.234\n2020,2.345\n", {"year": [2019, 2020], "n": [1.234, 2.345]}),
    "cover_and_notes": (
        workbook(
            Cover=[["Vehicles"], ["Published", 2024]],
            Notes=[["Note", "Text"], *([n, "A note"] for n in range(1, 30))],
            VEH01=[
                ["Vehicles [note 1]"],
                ["This sheet has one table."],
                ["year", "cars", "gdp"],
                [2019, 1.5, 10],
                ["2020 [note 2]", "2.5 [r]", 20],
                [2021, 3.5, 30],
            ],
        ),
        CARS,
    ),
    "workbook_dates": (
        workbook(A=[[], [None, "day", "n"], [None, date(2020, 1, 2), 1.234], [None, date(2020, 2, 3), "[x]"]]),
        {"day": ["2020-01-02", "2020-02-03"], "n": [1.234, None]},
    ),
    "workbook_years_across": (workbook(A=[["Cars"], ["region", 2019, 2020], ["A", 1, 2], ["B", 3, 4]]), LONG),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(shape):
    content, expected = SHAPES[shape]
    found = cells(content)
    if "=" in expected:
        assert list(found.values()) == expected["="]
    elif "*" in expected:
        assert all(found[name] == values for name, values in expected.items() if name != "*")
        assert len(found) == 3
    else:
        assert found == expected


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("$1,234.50", 1234.5),
        ("4.9%", 4.9),
        ("\u22123.5", -3.5),
        ("78115 b", 78115),
        ("123\u00b9", 123),
        ("12.5*", 12.5),
        ("(R) 1,234", 1234), ("1 234.5", 1234.5), ("1'234.5", 1234.5), ("1,23,456", 123456), ("1.5E+03", 1500),
        ("..", None), (": c", None), ("(NA)", None), ("[x]", None), ("-", None), ("5 m", None), ("1.2 bn", None),
        ("<0.5", None), ("1e999", None), ("inf", None), ("1_000", None), ("(1)", None), ("10-12", None),
    ],
)  # fmt: skip
def test_number(written, value):
    assert cells(f'year,n\n2018,0.5\n2019,"{written}"\n2020,1.5\n')["n"] == [0.5, value, 1.5]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("2019年|2020年", [2019, 2020]), ("2019.0|2020 [note 1]", [2019, 2020]), ("2010-11|2011-12", [2010, 2011]),
        ("1999/00|2000/01", [1999, 2000]), ("Apr 2019 to Mar 2020|Apr 2020 to Mar 2021 [p]", [2019, 2020]),
        ("2011-11|2011-12", ["2011-11-01", "2011-12-01"]), ("Mar 2020|2020M04", ["2020-03-01", "2020-04-01"]),
        ("2020年3月|2020年4月", ["2020-03-01", "2020-04-01"]), ("2020Q1|2020 Q2", ["2020-01-01", "2020-04-01"]),
        ("Mar-20|Apr-20", ["2020-03-01", "2020-04-01"]), ("01/02/2020|13/02/2020", ["2020-02-01", "2020-02-13"]),
        ("01/02/2020|01/13/2020", ["2020-01-02", "2020-01-13"]), ("09.2020|10.2020", ["2020-09-01", "2020-10-01"]),
        ("5 March 2020|March 6, 2020", ["2020-03-05", "2020-03-06"]),
        ("2020-03-05T00:00:00|2020-03-06T00:00:00", ["2020-03-05", "2020-03-06"]),
    ],
)  # fmt: skip
def test_time(written, values):
    first, second = written.split("|")
    assert cells(f'when,n\n"{first}",1\n"{second}",2\n')["when"] == values


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("year\tn\n2019\t1,234\n2020\t2,345\n", "decimal"),
        ("year\tn\n2019\t1.234\n2020\t987\n", "decimal"),
        ("year;n\n2019;1.234\n2020;987\n", "decimal"),
        ("day,n\n01/02/2020,1\n01/03/2020,2\n", "day_first"), (HEAD + "2019,1,234,10\n2020,2.5,20\n", "ow 2"),
        (HEAD + '2019,"1.5,10\n2020,2.5,20\n', "quote"), (ROWS, "header_row"), (HEAD, "rows"), ("", "empty"),
        (",Rural,,Urban,\nstate,cars,vans,cars,vans\nA,1,2,3,4\nB,5,6,7,8\n", "header_row"),
        (",2019,,2020,\nstate,n,%,n,%\nA,1,2,3,4\nB,5,6,7,8\n", "header_row"), ("<html><table>", "HTML"),
    ],
)  # fmt: skip
def test_refusal_names_the_cause(content, named):
    with pytest.raises(InputError, match=named):
        read(content)


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1000000"])
def test_a_far_cell_is_refused_without_exhausting_memory(corner):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[corner] = "year", 1
    buffer = io.BytesIO()
    book.save(buffer)
    with pytest.raises(InputError, match="20,000,000 cells"):
        read(buffer.getvalue())


def test_legacy_xls():
    found = cells(Path(__file__).with_name("legacy.xls").read_bytes())
    assert found == {"line": ["North"] * 2 + ["South"] * 2, "year": [2020, 2021] * 2, "value": [1.5, None, 3, 4]}


def test_ods():
    rows = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
            for cell in line.split(",")
        )
        + "</table:table-row>"
        for line in (HEAD + ROWS).split()
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="A">{rows}</table:table></office:document-content>',
        )
    assert cells(buffer.getvalue()) == CARS


@pytest.mark.parametrize("seed", range(20))
def test_a_table_survives_any_way_of_writing_it(seed):
    generator = random.Random(seed)
    for _ in range(10):
        count, pick = generator.randint(3, 12), generator.choice
        table = {
            "year": list(range(2000, 2000 + count)),
            "line": [pick(["North", "East, old", "南"]) for _ in range(count)],
        }
        for name in ("cars", "gdp", "fare")[: generator.randint(1, 3)]:
            table[name] = [round(generator.uniform(-1, 9) * 10 ** generator.randint(0, 6), 2) for _ in range(count)]
            table[name][generator.randrange(count)] = None
        names = generator.sample(list(table), len(table))
        decimal, group = pick([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0")])
        marks, missing, suffix = (
            {ord("."): decimal, ord(","): group},
            pick(["", "..", ":", "[x]", "(NA)"]),
            pick(["", "年", " [note 1]"]),
        )
        rows = [
            [
                missing
                if cell is None
                else f"{cell:,.2f}".translate(marks)
                if isinstance(cell, float)
                else f"{cell}{suffix}"
                if isinstance(cell, int)
                else cell
                for cell in row
            ]
            for row in zip(*(table[name] for name in names), strict=True)
        ]
        above, below = (
            pick([[], [["Table 1, cars"], []], [["Updated", "2024-01-31"], []]]),
            pick([[], [[], ["Source: the office, 2024"]]]),
        )
        buffer, padding = io.StringIO(), [""] * pick([0, 0, 2])
        writer = csv.writer(
            buffer,
            delimiter=pick(",;\t"),
            quoting=pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            lineterminator=pick(["\n", "\r\n"]),
        )
        writer.writerows(row + padding for row in [*above, names, *rows, *below])
        assert cells(buffer.getvalue().encode(pick(["utf-8", "utf-8-sig", "utf-16"]))) == table, buffer.getvalue()
