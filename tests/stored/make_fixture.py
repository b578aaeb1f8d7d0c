"""Freeze a small store, an export and their answers, for every later release to be tested against.

    python -m tests.stored.make_fixture

Run it when a release changes the schema or the model format, and commit the new folder. The older folders stay.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from app.db.migrating import migrate
from examples import EXAMPLES
from tests.support.backends import Backend
from tests.support.jobs import finish

MODELS = {
    "cars": ("china-cars", {"method": "auto"}),
    "cars-levels": ("china-cars", {"method": "pso-bp", "form": "levels"}),
    "fares": ("synthetic-fares", {"method": "miv-ssa-bp"}),
    "fares-unordered": ("synthetic-fares", {"time": None}),
    "nyc": ("nyc-fares", {"method": "svr"}),
    "nyc-contract": ("nyc-fares", {"method": "contract", "rule": {"weights": {"cpi": 1}, "round_to": 0.05}}),
    **{f"cars-{method}": ("china-cars", {"method": method}) for method in ("linear", "drift", "gm11", "gompertz")},
}
EXPORTED = "cars"


def train_and_ask(service, name, example, recipe):
    service.http.post(f"/examples/{example.name}").raise_for_status()
    columns = {key: example.spec[key] for key in ("target", "time", "group") if key in example.spec}
    body = {"dataset_id": example.name, "name": name, "seed": 1} | columns | recipe
    finish(service, service.http.post("/jobs", json=body).raise_for_status().json()["id"])
    reply = service.http.post("/predict", json={"model": name, "rows": example.predict_rows}).raise_for_status()
    return {"rows": example.predict_rows, "predictions": reply.json()["predictions"]}


def main():
    with tempfile.TemporaryDirectory() as scratch, Backend(Path(scratch)) as backend:
        folder = Path(__file__).parent / f"schema-{migrate(backend.settings().database)}"
        folder.mkdir(exist_ok=True)
        service = backend.serve()
        answers = {
            name: train_and_ask(service, name, EXAMPLES[example], recipe) for name, (example, recipe) in MODELS.items()
        }
        (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
        (folder / f"{EXPORTED}.export.json").write_bytes(service.http.get(f"/models/{EXPORTED}/export").content)

        service.process.terminate()  # its worker signs off, so this machine's name is not in the copy
        service.process.wait()
        (folder / "swarmcast.db").unlink(missing_ok=True)
        with closing(sqlite3.connect(backend.storage["data_dir"] / "swarmcast.db")) as store:
            store.execute("VACUUM INTO ?", [str(folder / "swarmcast.db")])
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
