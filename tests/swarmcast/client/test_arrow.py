import pandas as pd
import pyarrow as pa
import pytest

from swarmcast import ServiceError
from swarmcast.client import predicting


def test_an_arrow_table_goes_in_batches_and_comes_back_whole(client, line_model, monkeypatch):
    monkeypatch.setattr(predicting, "BATCH_ROWS", 2)
    table = pa.table({"year": [2020] * 5, "x": [1, 2, 3, 4, 900]})
    assert client.predict_arrow(line_model, table)["value"].to_pylist() == pytest.approx([13, 16, 19, 22, 2710])
    assert client.predict(line_model, table) == client.predict(line_model, table.to_pydict())
    with pytest.raises(ServiceError) as refusal:
        client.predict_arrow(line_model, pa.table({"x": [1, 2, 3, None]}))
    assert refusal.value.rows == [4]


def test_the_command_reads_and_writes_parquet(run, line_model):
    pd.DataFrame({"x": [1, 2]}, index=pd.RangeIndex(2030, 2032, name="year")).to_parquet("plans.parquet")
    run("predict", line_model.id, "plans.parquet", "-o", "answers.parquet")
    answers = pd.read_parquet("answers.parquet")
    assert (answers.time.tolist(), answers.value.tolist()) == ([2030, 2031], pytest.approx([13, 16]))
