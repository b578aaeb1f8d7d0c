import io

import openpyxl
import pytest

from tests.support.problems import refusal

ROWS = [{"year": 2019, "cars": 1.5}, {"year": 2020, "cars": 2.25}, {"year": 2021, "cars": None}]
CSV = b"year,cars\n2019,1.5\n2020,2.25\n2021,\n"


def workbook():
    book = openpyxl.Workbook()
    for row in [list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        book.active.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def rows_of(http, dataset, **query):
    return http.get(f"/datasets/{dataset}/rows", params=query).json()


def test_one_table_has_one_hash_however_it_is_sent(http):
    replies = [
        http.post("/datasets", json={"rows": ROWS}),
        http.post("/datasets", content=CSV),
        http.post(
            "/datasets", content=b"year;cars\n2019;1,5\n2020;2,25\n2021;\n", headers={"Content-Type": "text/csv"}
        ),
        http.post("/datasets", files={"file": ("C:\\data\\cars.csv", CSV)}),
        http.post("/datasets", content=workbook()),
    ]
    assert [reply.status_code for reply in replies] == [201] * 5
    assert len({reply.json()["sha256"] for reply in replies}) == 1
    assert [reply.json()["name"] for reply in replies] == [None, None, None, "cars.csv", None]
    for reply in replies:
        stored = http.get(reply.headers["location"]).json()
        assert stored | {"preview": ROWS} == reply.json()
        assert stored["columns"] == [{"name": "year", "type": "integer"}, {"name": "cars", "type": "number"}]
        assert rows_of(http, stored["id"]) == {"items": ROWS, "next": None}
    assert http.post("/datasets", content=CSV.replace(b"1.5", b"1.6")).json()["sha256"] != stored["sha256"]


def test_a_dry_run_takes_reading_options_and_stores_nothing(http, name):
    query = {"name": name, "dry_run": True, "decimal": ","}
    reply = http.post("/datasets", params=query, content=b"year\tcars\n2019\t1,234\n2020\t2,345\n")
    assert (reply.status_code, reply.json()["id"], reply.json()["how"]["decimal"]) == (200, None, ",")
    assert reply.json()["preview"] == [{"year": 2019, "cars": 1.234}, {"year": 2020, "cars": 2.345}]
    assert refusal(http.get(f"/datasets/{name}")) == (404, "dataset_not_found")


@pytest.mark.parametrize("limit", [999, 1000, 1700, 10_000])
def test_pages_of_rows_add_up_to_a_large_table(http, limit):
    rows = [{"id": row, "label": f"stop {row}"} for row in range(3000)]
    dataset = http.post("/datasets", json={"rows": rows}).json()["id"]
    seen, cursor = [], "0"
    while cursor is not None:
        page = rows_of(http, dataset, limit=limit, cursor=cursor)
        assert page["items"]
        seen, cursor = seen + page["items"], page["next"]
    assert seen == rows
    assert rows_of(http, dataset, cursor=3500) == {"items": [], "next": None}


def test_a_fault_in_a_large_upload_keeps_its_row_and_column(http):
    rows = [{"id": row, "cars": [] if row == 4000 else row / 2} for row in range(5000)]
    reply = http.post("/datasets", json={"rows": rows})
    assert (refusal(reply)[0], reply.json()["rows"], reply.json()["columns"]) == (422, [4001], ["cars"])
    assert refusal(http.post("/datasets", json={"rows": rows, "nmae": "x"})) == (422, "invalid_request")


def test_lists_page_newest_first_and_a_name_means_the_newest(http, name):
    ids = [http.post("/datasets", json={"name": name, "rows": ROWS}).json()["id"] for _ in range(4)]
    first = http.get("/datasets", params={"name": name, "limit": 2}).json()
    second = http.get("/datasets", params={"name": name, "limit": 2, "cursor": first["next"]}).json()
    assert [item["id"] for item in first["items"] + second["items"]] == ids[::-1]
    assert second["next"] is None
    assert http.delete(f"/datasets/{name}").status_code == 204
    assert http.get(f"/datasets/{name}").json()["id"] == ids[-2]


def test_reuse_stores_a_table_once_for_each_name(http, name):
    def upload(content, **query):
        return http.post("/datasets", params={"reuse": True} | query, content=content).json()["id"]

    unnamed, named = upload(CSV), upload(CSV, name=name)
    assert upload(CSV) == unnamed != named == upload(CSV, name=name)
    upload(CSV + b"2022,3\n", name=name)
    assert upload(CSV, name=name) == http.get(f"/datasets/{name}").json()["id"] != named


def test_join_and_append_make_new_datasets(http):
    cars = http.post("/datasets", json={"rows": ROWS[:2]}).json()["id"]
    gdp = http.post("/datasets", json={"rows": [{"year": 2020, "gdp": 7}, {"year": 2021, "gdp": 8}]}).json()["id"]
    joined = http.post("/datasets/join", json={"left": cars, "right": gdp, "on": ["year"], "how": "inner"}).json()
    assert rows_of(http, joined["id"])["items"] == [{"year": 2020, "cars": 2.25, "gdp": 7}]
    assert "2019" in str(joined["warnings"])

    appended = http.post("/datasets/append", json={"datasets": [cars], "rows": [{"year": 2022, "cars": 3.5}]}).json()
    assert rows_of(http, appended["id"])["items"] == [*ROWS[:2], {"year": 2022, "cars": 3.5}]
    assert rows_of(http, cars)["items"] == ROWS[:2]


def test_an_example_loads_once_and_has_a_profile(http):
    assert "china-cars" in [example["name"] for example in http.get("/examples").json()["items"]]
    first, again = (http.post("/examples/china-cars").json() for _ in range(2))
    assert (first["id"], first["n_rows"], first["example"]["spec"]["target"]) == (again["id"], 17, "cars")
    assert http.get("/datasets/china-cars/profile").json()["correlations"]["strong_pairs"]
    assert refusal(http.get("/datasets/china-cars/profile?time=when")) == (422, "unknown_column")
    assert refusal(http.post("/examples/none")) == (404, "example_not_found")


def test_a_forms_other_fields_are_options(http, name, line):
    file = {"file": ("a.tsv", b"cpi\twage\n1,500\t2\n")}
    dataset = http.post("/datasets", files=file, data={"name": name, "decimal": ","}).json()
    assert (dataset["name"], dataset["preview"]) == (name, [{"cpi": 1.5, "wage": 2}])
    answer = http.post("/predict?decimal=,", files=file, data={"model": line}).json()
    assert answer["predictions"][0]["value"] == pytest.approx(10)


def test_a_mistaken_upload_is_told_what_to_change(http):
    mislabelled = http.post("/datasets", content=b'{\n "rows": [{"a": 1}]}', headers={"Content-Type": "text/csv"})
    assert refusal(mislabelled) == (415, "unsupported_media_type")
    assert refusal(http.post("/datasets", files={"table": ("a.csv", CSV)})) == (422, "invalid_form")
    assert refusal(http.post("/datasets", files={"file": ("a.csv", CSV)}, data={"shet": 2})) == (422, "invalid_request")
    as_curl = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "--data-binary" in http.post("/datasets", content=b"year,cars2020,1", headers=as_curl).json()["detail"]
    assert refusal(http.post("/models/import", files={"file": b"{}"})) == (415, "unsupported_media_type")
    assert refusal(http.post("/datasets?delimeter=tab", content=CSV)) == (422, "invalid_request")
    assert refusal(http.post("/datasets", content=b"x", headers={"Content-Type": "multipart/form-data"}))[0] == 400
    assert refusal(http.post("/datasets"))[0] == 422
