"""The client cannot import the service's schemas, so these tests keep its own in step with them."""

import pytest
from models.comparing import comparison_result

from app.api.schemas import datasets, jobs, models, predictions
from models import fare_rule, spec
from models.serving import outlook
from swarmcast import client


@pytest.mark.parametrize(
    ("ours", "theirs", "others"),
    [
        (client.spec.Spec, spec.Spec, {"kind"}),
        (client.spec.Outlook, outlook.Outlook, set()),
        (client.spec.FareRound, fare_rule.FareRound, set()),
    ],
)
def test_requests_have_all_the_service_s_fields(ours, theirs, others):
    assert ours.__annotations__.keys() | others == theirs.model_fields.keys()


@pytest.mark.parametrize(
    ("ours", "theirs", "added"),
    [
        (client.Dataset, datasets.NewDataset, set()),
        (client.Job, jobs.JobView, set()),
        (client.Model, models.ModelView, set()),
        (client.Comparison, comparison_result.Comparison, {"job_id"}),
        (client.Forecast, predictions.ForecastReply, set()),
        (client.FareAdjustment, predictions.FareReply, set()),
    ],
)
def test_replies_declare_only_what_the_service_sends(ours, theirs, added):
    assert ours.model_fields.keys() - theirs.model_fields.keys() == added
