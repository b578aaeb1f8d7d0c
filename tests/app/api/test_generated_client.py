"""The OpenAPI document, as other people's tools read it."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from tests.support.jobs import ROWS


def test_the_document_is_valid(http):
    validate(http.get("/openapi.json").json())


@pytest.fixture(scope="module")
def generated(service, tmp_path_factory):
    """Calls an operation of the client that openapi-python-client makes, with a body of that client's defaults."""
    folder = tmp_path_factory.mktemp("generated")
    (folder / "openapi.json").write_text(service.http.get("/openapi.json").text)
    options = "generate --path openapi.json --meta none --output-path generated_client"
    tools = os.environ | {"PATH": str(Path(sys.executable).parent)}  # it tidies its code with ruff
    command = ["openapi-python-client", *options.split()]
    run = subprocess.run(command, cwd=folder, env=tools, capture_output=True, text=True, check=True)
    assert "will not be generated" not in run.stdout + run.stderr

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        models = import_module("generated_client.models")
        with import_module("generated_client").Client(service.url, httpx_args={"trust_env": False}) as client:

            def call(operation, body, **options):
                reply = import_module(f"generated_client.api.{operation}").sync_detailed(
                    client=client, body=body(models), **options
                )
                assert reply.status_code < 300, reply.content
                return reply.parsed

            yield call


@pytest.mark.parametrize(
    ("fields", "spec"),
    [
        (lambda models: {}, {}),
        (lambda models: {"swarm": models.SwarmSettings(iterations=3)}, {"swarm": {"iterations": 3}}),
    ],
    ids=["no setting", "one setting of a section"],
)
def test_a_generated_client_sends_only_the_settings_that_it_is_given(generated, name, fields, spec):
    generated("datasets.upload_dataset", lambda models: models.RowsUpload.from_dict({"name": name, "rows": ROWS}))
    job = generated(
        "jobs.submit_job",
        lambda models: models.JobRequest(dataset_id=name, target="cars", seed=1, **fields(models)),
        prefer="wait=60",
    )
    assert (job.status, job.spec.to_dict()) == ("succeeded", {"target": "cars", "seed": 1} | spec)


def test_a_generated_client_forecasts_and_works_out_a_fare(generated, series):
    found = generated("predictions.forecast_scenarios", lambda models: models.ForecastRequest(model=series, rounds=1))
    assert [row.value for row in found.scenarios["baseline"]] == [19, 29]
    fare = generated(
        "predictions.adjust_a_fare",
        lambda models: models.FareRequest(
            rule=models.FareRule(weights=models.FareRuleWeights.from_dict({"cpi": 0.5})),
            fare=2,
            changes_pct=models.FareRequestChangesPct.from_dict({"cpi": 10}),
        ),
    )
    assert fare.new_fare == 2.1
