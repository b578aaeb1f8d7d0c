"""Small synthetic tables, and the core's whole round trip as one call."""

import csv
import io

import numpy as np

from examples import EXAMPLES
from models.core.table import Column, Table
from models.jobs.plan import validate
from models.jobs.training import train
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.serving.scenarios import forecast
from models.spec import Spec
from models.stored.model import dump_model, load_model


def table_of(**columns):
    def column(name, values):
        values = values.tolist() if isinstance(values, np.ndarray) else list(values)
        kinds = {type(value) for value in values if value is not None}
        if str in kinds:
            return Column(name, "date" if str(values[0])[:4].isdigit() else "text", values)
        return Column(name, "integer" if kinds == {int} else "number", values)

    return Table(tuple(column(name, values) for name, values in columns.items()))


def example_columns(name):
    rows = list(csv.DictReader(io.StringIO(EXAMPLES[name].read_bytes().decode())))
    read = {"year": int, "line": str}
    return {column: [read.get(column, float)(row[column]) for row in rows] for column in rows[0]}


def growing_series(seed=0, years=24, elasticity=0.7):
    """Cars follow income with a known elasticity; `noise` has no effect."""
    random = np.random.default_rng(seed)
    income = 100 * np.exp(np.cumsum(random.normal(0.04, 0.04, years)))
    noise = 50 * np.exp(np.cumsum(random.normal(0, 0.04, years)))
    cars = 3 * income**elasticity * np.exp(np.cumsum(random.normal(0, 0.004, years)))
    return {"year": list(range(2000, 2000 + years)), "income": income, "noise": noise, "cars": cars}


def planned(columns, **spec):
    """The target is the last column unless the spec says otherwise."""
    return validate(table_of(**columns), Spec.model_validate({"target": list(columns)[-1], "seed": 0, **spec}))


def trained(columns, **spec):
    return Predictor(load_model(dump_model(train(planned(columns, **spec)))))


def value_at(predictor, **row):
    return float(predictor.predict_rows([row]).value[0])


def forecast_of(predictor, **outlook):
    return forecast(predictor, Outlook.model_validate(outlook))


def codes(warnings):
    return {warning.code for warning in warnings}
