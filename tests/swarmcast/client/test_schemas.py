from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from scripts import client_schemas
from swarmcast import Forecast
from swarmcast.client.reply import Reply


def test_the_client_s_types_are_the_service_s():
    assert client_schemas.TARGET.read_text() == client_schemas.source(), "Run `python -m scripts.client_schemas`."


def test_a_copy_keeps_the_types_and_drops_the_checks():
    class Band(BaseModel):
        share: Annotated[float, Field(le=1)]
        side: Literal["upper", "lower"]

    class Bands(BaseModel):
        by_name: dict[str, list[Band]] | None = None

    replies, namespace = client_schemas.Replies(), {"Reply": Reply}
    replies.type_of(Bands)
    exec("\n".join(replies.sources), namespace)
    assert namespace["Bands"]().by_name is None
    [band] = namespace["Bands"](by_name={"a": [{"share": "2", "side": "both"}]}).by_name["a"]
    assert (band.share, band.side) == (2.0, "both")


def test_two_replies_may_not_share_a_name():
    with pytest.raises(ValueError, match="both have a reply called Row"):
        client_schemas.Replies().type_of(create_model("Row", a=int) | create_model("Row", b=int))


def test_a_newer_service_s_fields_are_kept():
    row = {"time": 2030, "value": 2, "lower": 1, "upper": 3, "drivers": {}, "driver_sources": {}, "mood": {"a": 1}}
    answer = {"model_id": "m", "model_name": None, "model_version": None, "level": 0.8, "warnings": []}
    [found] = Forecast.model_validate({**answer, "scenarios": {"base": [row]}}).scenarios["base"]
    assert found.mood == found["mood"] == {"a": 1}
    assert found.value == found["value"] == 2
