import csv
import json
import re
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from swarmcast import Client
from tests.support.processes import SWARMCAST, environment
from tests.support.waiting import PATIENCE_SECONDS

LINEAR = ("--target", "y", "--method", "linear")


@pytest.fixture
def table(line_rows, tmp_path, name):
    pd.DataFrame(line_rows).to_csv(path := tmp_path / f"{name}.csv", index=False)
    return path


def printed(result):
    return json.loads(result.stdout)


def test_train_shows_scores_beside_baselines_and_warns_on_stderr(run, table, name):
    result = run("train", table, *LINEAR, "--holdout", 1, "--name", name)
    assert f"{name}@1" in result.stdout
    assert re.search(r"^linear +0\.00% ", result.stdout, re.MULTILINE)
    assert re.search(r"^naive \(baseline\) +30\.00% +21\.0", result.stdout, re.MULTILINE)  # 49 for 70
    assert re.search(r"Warning: .*'year'", result.stderr)
    assert "100% succeeded" in result.stderr


def test_options_override_the_spec_file_and_set_overrides_both(run, table):
    Path("spec.json").write_text('{"target": "x", "seed": 1, "holdout": 2, "floor": 1}', encoding="utf-8-sig")
    model = printed(run("train", table, "--spec", "spec.json", *LINEAR, "--seed", 2, "--set", "seed=3", "--json"))
    assert [model["spec"][field] for field in ("target", "seed", "holdout", "floor")] == ["y", 3, 2, 1]


def test_a_table_may_come_from_stdin_with_reading_options(run, table):
    arguments = ("--no-time", "--features", "x", "--read", "delimiter=pipe", "--json")
    model = printed(run("train", "-", *LINEAR, *arguments, stdin=table.read_text().replace(",", "|")))
    assert (model["time"], model["features"], model["n_rows"]) == (None, ["x"], 10)


def test_an_ambiguous_file_says_how_to_settle_it_here(run):
    result = run("train", "-", *LINEAR, stdin="year\ty\n2020\t1,234\n2021\t2,345\n", code=3)
    assert re.search(r"`decimal.*--read OPTION=VALUE", result.stderr)


def test_an_example_brings_its_columns_and_says_that_it_is_synthetic(run):
    result = run("train", "synthetic-fares", "--method", "drift", "--json")
    assert [printed(result)[field] for field in ("target", "time", "group")] == ["fare", "year", "line"]
    assert result.stderr.count("This rests on synthetic data") == 1
    answers = printed(run("predict", printed(result)["id"], "synthetic-fares", "--json"))
    assert answers["predictions"][0]["group"] == "Synthetic A"


def test_a_file_that_has_gone_is_not_replaced_by_its_old_upload(run, table):
    run("train", table, *LINEAR)
    table.unlink()
    assert "There is no file" in run("train", table.name, *LINEAR, code=4).stderr
    assert printed(run("train", f"dataset:{table.name}", *LINEAR, "--json"))["n_rows"] == 10


def test_a_repeated_command_with_a_key_makes_one_version(run, table, name):
    arguments = ("train", table, *LINEAR, "--name", name, "--idempotency-key", name)
    job_id = run(*arguments, "--no-wait").stdout.strip()
    assert (
        printed(run(*arguments, "--json"))["job_id"] == printed(run("jobs", "wait", name, "--json"))["job_id"] == job_id
    )
    assert [job["id"] for job in printed(run("jobs", "--name", name, "--json"))] == [job_id]
    assert len(printed(run("datasets", "--name", table.name, "--json"))) == 1


def test_predict(run, line_model, name):
    assert re.search(r"^2020 +100\.0+ ", run("predict", name, "--row", "x=30").stdout, re.MULTILINE)
    Path("rows.csv").write_text("year;X\n2021;1,5\n2022;2,5\n")
    reply = printed(run("predict", name, "rows.csv", "--level", 0.5, "--json"))
    assert (reply["model_version"], reply["level"]) == (1, 0.5)
    assert [row["value"] for row in reply["predictions"]] == pytest.approx([14.5, 17.5])
    rows = csv.DictReader(run("predict", name, "rows.csv", "--csv", "-").stdout.splitlines())
    assert [float(row["value"]) for row in rows] == pytest.approx([14.5, 17.5])


def test_no_command_overwrites_its_input(run, table, line_model):
    before = table.read_bytes()
    run("predict", line_model.id, table, "--csv", table.name, code=2)
    run("train", table, *LINEAR, "--report", table.name, code=2)
    assert table.read_bytes() == before


def test_forecast(run, line_model, name):
    arguments = ("forecast", name, "--until", 2021, "--scenario", "up", "x=10%", "--scenario", "flat", "x=hold")
    assert re.search(r"^2021 +82\.60 \(.*\) +70\.00 \(", run(*arguments).stdout, re.MULTILINE)
    assert re.search(r"^2021 +82\.60 .* 24\.20$", run(*arguments, "--drivers").stdout, re.MULTILINE)
    run(*arguments, "--csv", "out.csv", "--chart", "out.svg")
    assert list(pd.read_csv("out.csv").value) == pytest.approx([76, 82.6, 70, 70])
    assert "<svg" in Path("out.svg").read_text()


def test_compare_and_report(run, table, name):
    result = run(
        "compare", table, "--target", "y", "--candidates", "naive,linear", "--name", name, "--report", "a.html"
    )
    assert re.findall(r"^(\d) +(\w+)", result.stdout, re.MULTILINE) == [("1", "linear"), ("2", "naive")]
    page = Path(printed(run("report", name, "--json"))["file"]).read_text()
    assert "<svg" in page
    assert page == Path("a.html").read_text()


def test_compare_has_candidates_of_its_own(run, table):
    comparison = printed(run("compare", table, "--target", "y", "--holdout", 2, "--repeats", 1, "--json"))
    assert {"auto", "pso-bp"} <= {standing["method"] for standing in comparison["candidates"]}


@pytest.mark.parametrize(
    ("example", "preset", "candidates", "studies"),
    [("china-cars", "car-ownership-paper", 4, 1), ("synthetic-fares", "subway-fare-paper", 12, 3)],
)
def test_one_command_reruns_a_paper_s_study(run, example, preset, candidates, studies):
    quick = ("--repeats", 1, "--set", "swarm.iterations=2", "--set", "training.epochs=2")
    comparison = printed(run("compare", example, "--preset", preset, *quick, "--json"))
    assert (len(comparison["candidates"]), len(comparison["studies"])) == (candidates, studies)


def test_versions(run, line_model, name):
    run("models", "export", name, "-o", "model.json")
    assert f"{name}@2" in run("models", "import", "model.json", "--name", name).stdout
    assert re.match(rf"{name}@1 .* pinned", run("models", "rollback", name).stdout)
    assert re.search(rf"{line_model.id} +{name}@1 +pinned", run("models", "--name", name).stdout)
    assert printed(run("models", "--json", "unpin", name))["version"] == 2
    assert printed(run("models", "pin", name, 1, "--json"))["pinned"]
    assert "has 2 versions" in run("models", "delete", name, code=3).stderr
    run("models", "delete", name, "--all-versions")
    run("models", "show", name, code=4)


def test_a_refusal_is_one_line_and_json_names_its_place(run, line_model):
    result = run("predict", line_model.id, "--row", "x=1", "--row", "x=one", "--json", code=3)
    error = printed(result)["error"]
    assert (error["code"], error["rows"], error["columns"]) == ("not_a_number", [2], ["x"])
    assert result.stderr == f"Error: {error['message']}\n"


@pytest.mark.parametrize("command", [("models",), ("jobs", "cancel", "x"), ("train", "china-cars"), ("report", "x")])
def test_no_service_is_one_line(run, dead_url, command):
    result = run(*command, "--url", dead_url, code=5)
    assert re.fullmatch(r"Error: No service answers at .*`swarmcast serve`.*\n", result.output)


def test_a_report_that_could_not_be_written_stops_the_job_from_starting(run, client, table, name):
    run("train", table, *LINEAR, "--name", name, "--report", "no/such/folder.html", code=2)
    assert list(client.jobs.list(name=name)) == []


def test_users_text_is_neither_markup_nor_an_escape(run, client, line_rows, name):
    hostile = "[/red]:smile:\x1b]0;title\x07\x9b2J\u202e"
    rows = [{**row, "line": hostile + line} for row in line_rows for line in "ab"]
    dataset = client.upload(rows, name=f"{name}[/b]".replace("/", ""))
    outputs = [
        run("train", dataset.id, *LINEAR, "--group", "line", "--name", f"{name}[red]", FORCE_COLOR="1").output,
        run("forecast", f"{name}[red]", "--rounds", 1, "--scenario", hostile, "x=hold", FORCE_COLOR="1").output,
        run("datasets", "show", dataset.id).output,
        run("train", dataset.id, *LINEAR, "--set", f"{hostile}=1", code=3).output,
        run("forecast", f"{name}[red]", "--rounds", 1, "--json").output,
    ]
    assert f"{name}[red]@1" in outputs[0]
    assert all("[/red]:smile:" in output for output in outputs[1:])
    assert not any(re.search("\x1b]|[\x07\x9b\u202e]", output) for output in outputs)


def test_a_timeout_leaves_the_job_and_an_interrupt_cancels_it(run, embedded, table):
    service = embedded.serve(workers=0)
    left = printed(run("train", table, *LINEAR, "--timeout", 0.1, "--json", "--url", service.url, code=6))
    with subprocess.Popen(
        [SWARMCAST, "train", table, *LINEAR],
        env=environment(url=service.url),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background test run ignores it
    ) as process:
        assert any("queued" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_SECONDS) == 130
    with Client(service.url) as client:
        assert [job.status for job in client.jobs.list()] == ["cancelled", "queued"]
    run("jobs", "cancel", left["error"]["job_id"], "--url", service.url)
    run("jobs", "wait", left["error"]["job_id"], "--url", service.url, code=1)
