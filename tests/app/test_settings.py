import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from app.settings import ApiKey, Settings


def test_keys_are_full_unless_marked_predict_only(monkeypatch):
    monkeypatch.setenv("SWARMCAST_API_KEYS", " first, second:predict,\nthird=:full,")
    assert Settings().api_keys == (ApiKey("first"), ApiKey("second", predict_only=True), ApiKey("third="))


@pytest.mark.parametrize("keys", ["hunter2:predcit", "predict:hunter2", '["hunter2"]', "hunter2 predict", ":predict"])
def test_a_mistyped_key_is_refused_without_being_shown(keys):
    with pytest.raises(ValidationError, match="KEY:predict") as refusal:
        Settings(api_keys=keys)
    assert "hunter2" not in str(refusal.value)


def test_no_secret_is_in_the_repr():
    urls = {"database_url": "postgresql://me:hunter2@db/name", "broker_url": "redis://:hunter2@redis"}
    assert "hunter2" not in repr(Settings(api_keys="hunter2", **urls))


def test_an_empty_variable_is_left_out(monkeypatch):
    monkeypatch.setenv("SWARMCAST_DATABASE_URL", "")
    assert Settings(data_dir="/srv/forecasts").database == "sqlite:////srv/forecasts/swarmcast.db"


@pytest.mark.parametrize(
    "setting",
    [
        {"database_url": "mysql://db/name"},
        {"database_url": "sqlite:///:memory:"},
        {"database_url": "postgresql://me:secret@db:port/name"},
        {"broker_url": "localhost:6379"},
        {"broker_url": "redis://:sec/ret@redis:6379/0"},
        {"lease_seconds": "nan"},
    ],
)
def test_a_setting_that_cannot_work_is_refused(setting):
    with pytest.raises(ValidationError, match=next(iter(setting))):
        Settings(**setting)


@pytest.mark.parametrize(("given", "used"), [("forecasts/", "/forecasts"), ("/a/b", "/a/b"), ("/", "")])
def test_the_root_path_has_one_form(given, used):
    assert Settings(root_path=given).root_path == used


def test_the_manual_lists_every_setting_with_its_default():
    manual = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
    listed = dict(re.findall(r"^\| `SWARMCAST_(\w+)` \| (?:`(.+?)`)?", manual, flags=re.MULTILINE))
    assert listed == {name.upper(): str(field.default or "") for name, field in Settings.model_fields.items()}
