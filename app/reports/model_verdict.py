"""A model's scores in plain words: its error, whether it beats the baselines, and which drivers matter."""

from app.reports.explanation import DRIVERS_NAMED, elasticities_in_words
from app.reports.formatting import baseline_meaning, counted, error_text, joined, percent, span
from app.reports.verdict import Finding, Verdict
from models.evaluation.baseline_checks import BaselineCheck, checks_of
from models.evaluation.scores import Evaluation
from models.pipeline.miv import Impact
from models.stored.model import Model, ModelCard

TEST_NAMES = {"holdout": "holdout", "rolling": "rolling backtest", "folds": "cross-validation"}
FEW_ROWS = 10


def baseline_checks(card: ModelCard) -> list[BaselineCheck]:
    return [check for evaluation in card.evaluations for check in checks_of(evaluation)]


def judge_model(model: Model) -> Verdict:
    card, checks = model.card, baseline_checks(model.card)
    findings = {
        "Expected error": " ".join([*(_error(card, each) for each in card.evaluations), *_growth(model)]),
        "Baselines": _baselines(model, checks),
        "Drivers": _drivers(model),
    }
    return Verdict(
        headline=_headline(card, checks), findings=[Finding(topic=topic, text=text) for topic, text in findings.items()]
    )


def _headline(card: ModelCard, checks: list[BaselineCheck]) -> str:
    scored = [
        (check.own, error_text(check.own, check.evaluation.metric))
        for check in checks
        if check.own is not None and _same_metric(check, checks)
    ]
    if not scored:
        return "This model could not be scored, so its error is unknown."
    size = " to ".join(dict.fromkeys((min(scored)[1], max(scored)[1])))
    error = f"missed by {size} on average" if checks[0].evaluation.metric == "mape" else f"had an RMSE of {size}"
    outcomes = {check.outcome for check in checks}
    if outcomes == {"win"}:
        standing = ", and beat the simple baselines"
    elif outcomes == {"loss"}:
        standing = ", and a simple baseline did better"
    elif "loss" in outcomes:
        losses = sum(check.outcome == "loss" for check in checks)
        standing = f", and a simple baseline did better in {losses} of {len(checks)} tests"
    elif "tie" in outcomes:
        standing = ", level with the best simple baseline" + (" in some tests" if len(outcomes) > 1 else "")
    else:
        standing = ", but not every test could be scored"
    return f"On rows it had not seen, the {'forecast' if card.time else 'model'} {error}{standing}."


def _same_metric(check: BaselineCheck, checks: list[BaselineCheck]) -> bool:
    return check.evaluation.metric == checks[0].evaluation.metric


def _error(card: ModelCard, evaluation: Evaluation) -> str:
    metric, test = evaluation.metric, TEST_NAMES[evaluation.scheme]
    true, projected = _errors(evaluation)
    if true is None:
        return f"The {test} gave no score. {evaluation.true_drivers.undefined.get(metric, '')}".strip()
    count = counted(evaluation.true_drivers.n, "prediction")
    text = f"In the {test} ({count}), {metric.upper()} was {error_text(true, metric)}"
    if card.features and projected is not None:
        text += f" given the drivers' true values, and {error_text(projected, metric)} when they had to be projected"
    elif card.features and card.time:
        text += " given the drivers' true values, which a real forecast would not know"
    if evaluation.scheme == "folds" and card.time:
        return f"{text}. Its folds mix earlier and later rows, so it does not measure forecasting."
    return f"{text}."


def _growth(model: Model) -> list[str]:
    """An average over horizons flatters the far ones."""
    evaluation, timeline = model.card.evaluations[-1], model.timeline
    rows = [row for row in evaluation.by_horizon if row.projected_drivers]
    if len(rows) < 2 or timeline is None:
        return []
    worst = max(rows[1:], key=lambda row: row.projected_drivers or 0)
    near, far = (
        f"{error_text(row.projected_drivers, evaluation.metric)} at {span(timeline, row.horizon)}"
        for row in (rows[0], worst)
    )
    return [f"Knowing only the past, its error was {near} ahead, and {far}."]


def _baselines(model: Model, checks: list[BaselineCheck]) -> str:
    decided = [(check, check.rival) for check in checks if check.outcome and check.rival]
    if not decided:
        return "No comparison with the baselines could be made."
    # The test that flatters the model least.
    check, (error, name) = max(decided, key=lambda each: ((each[0].own or 0) + 1e-12) / (each[1][0] + 1e-12))
    rival, own = f"{baseline_meaning(name)} ({name})", error_text(check.own, check.evaluation.metric)
    theirs = error_text(error, check.evaluation.metric)
    where = f"the {TEST_NAMES[check.evaluation.scheme]}" + (f" with {check.drivers} drivers" if check.drivers else "")
    if check.outcome == "win":
        text = f"The model beat its closest rival, {rival}, in {where}: {own} against {theirs}."
    elif check.outcome == "tie":
        text = f"The model did no better than {rival} in {where}: both scored {own}."
    else:
        text = f"The model lost to {rival} in {where}: {own} against the baseline's {theirs}."
    if len(decided) > 1:
        wins = sum(each.outcome == "win" for each, _ in decided)
        text += f" It won {wins or 'none'} of the {len(decided)} tests below."
    if (rows := len({row.row for rows in model.backtests.values() for row in rows})) < FEW_ROWS:
        text += f" With only {counted(rows, 'row')} scored, the order could be luck."
    return text


def _drivers(model: Model) -> str:
    card = model.card
    if not card.features:
        return f"The model reads no drivers: its forecast follows from the history of {card.target} alone."
    if card.elasticities:
        sentences = elasticities_in_words(card.elasticities, card.target, timed=card.form == "changes")
    else:
        sentences = _impacts_in_words(card.impacts)
    if dropped := sum(not each.used for each in card.impacts):
        sentences.append(f"Screening dropped {dropped} of the {len(card.impacts)} drivers.")
    if len({tuple(card.features), *(tuple(fit.features) for fit in card.evaluations[-1].fits)}) > 1:
        sentences.append("In the backtest, screening did not always keep these same drivers.")
    if any({pair.first, pair.second} <= set(card.features) for pair in model.correlations.strong_pairs):
        sentences.append("Some drivers move together, so the credit among them is partly arbitrary.")
    if _drivers_did_not_help(card.evaluations[-1]):
        sentences.append("Knowing the drivers' true values did not lower the backtest's error.")
    return " ".join([*sentences, "This describes the model, and is no proof of cause."])


def _drivers_did_not_help(evaluation: Evaluation) -> bool:
    true, projected = _errors(evaluation)
    return true is not None and projected is not None and projected <= true


def _errors(evaluation: Evaluation) -> tuple[float | None, float | None]:
    """With true drivers, and with projected ones."""
    metric = evaluation.metric
    return getattr(evaluation.true_drivers, metric), getattr(evaluation.projected_drivers, metric, None)


def _impacts_in_words(impacts: list[Impact]) -> list[str]:
    """For a model with no elasticities: one of release 0.1.0, or one whose drivers are all text or 0/1."""
    leading = [each for each in impacts if each.used and each.share >= 0.005][:DRIVERS_NAMED]
    if not leading:
        return ["Moving a driver does not move the model's answer."]
    effects = (f"{each.driver} ({percent(each.share)}, {'upward' if each.miv > 0 else 'downward'})" for each in leading)
    return [f"By its share of the impact, the model responds most to {joined(effects)}."]
