from datetime import date

import pyarrow as pa
from pyarrow import parquet


def test_an_arrow_table_goes_up_and_a_parquet_file_comes_down(client, run, name):
    table = pa.table({"day": [date(2020, 1, 1), date(2020, 1, 2)], "riders": [1.5, None]})
    assert client.datasets.upload(table, name=name).how.format == "arrow"
    run("datasets", "download", name, "-o", "riders.parquet")
    assert parquet.read_table("riders.parquet").to_pylist() == table.to_pylist()
    assert client.datasets.upload("riders.parquet").sha256 == client.datasets.get(name).sha256
