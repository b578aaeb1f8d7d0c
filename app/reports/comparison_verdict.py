"""A ranking in plain words: who leads, whether that is more than chance, and whether a baseline does as well."""

from app.reports.formatting import baseline_meaning, counted, error_text, joined, number
from app.reports.verdict import Finding, Verdict
from models.evaluation.baseline_checks import is_tie, outcome_of
from models.jobs.comparing.comparison_result import Ranking, Standing


def median_error(standing: Standing, metric: str) -> float | None:
    spread = standing.metrics.get(metric)
    return spread.median if spread else None


def baseline_errors(ranking: Ranking) -> dict[str, float]:
    """Best first."""
    errors = [(getattr(metrics, ranking.metric), name) for name, metrics in ranking.baselines.items()]
    return {name: error for error, name in sorted(each for each in errors if each[0] is not None)}


def judge_ranking(ranking: Ranking) -> Verdict:
    leader = ranking.candidates[0]
    best = median_error(leader, ranking.metric)
    if best is None:
        return Verdict(headline="No candidate gave a finite prediction for every scored row.", findings=[])
    beaten, baselines = _baselines(ranking, best)
    findings = {"The lead": _lead(ranking, best), "Baselines": baselines, "Seeds": _seeds(ranking)}
    return Verdict(
        headline=_headline(ranking, best) + (" A simple baseline did better." if beaten else ""),
        findings=[Finding(topic=topic, text=text) for topic, text in findings.items() if text],
    )


def _name(label: str) -> str:
    """A label of several words would run into its sentence."""
    return f"“{label}”" if " " in label else label


def _headline(ranking: Ranking, best: float) -> str:
    lead, label = ranking.lead, _name(ranking.candidates[0].label)
    score = f"{ranking.metric.upper()} {error_text(best, ranking.metric)}"
    if lead is None:
        return f"{label} scored {score}, with no other candidate to set against it."
    if is_tie(best, best + lead.margin):
        tied = [each.label for each in ranking.candidates[2:] if each.rank == 1]
        return f"{joined(map(_name, [lead.leader, lead.runner_up, *tied]))} tie for first place, at {score}."
    if lead.noise is None:
        return f"{label} ranks first, at {score}, but the test is too small to tell its lead from noise."
    if lead.exceeds_noise:
        return f"{label} ranks first, at {score}, and its lead is larger than the noise."
    return f"{label} ranks first, at {score}, but its lead is within the noise."


def _lead(ranking: Ranking, best: float) -> str:
    lead = ranking.lead
    if lead is None or is_tie(best, best + lead.margin):
        return ""
    scale, unit = (100, " percentage points") if ranking.metric == "mape" else (1, "")
    text = f"{_name(lead.leader)} is ahead of {_name(lead.runner_up)} by {number(scale * lead.margin)}{unit}."
    if lead.noise is None:
        return f"{text} Chance cannot be measured from a single scored time: hold out more."
    text += f" Chance in the scored rows and the seeds could account for {number(scale * lead.noise)} (at 95%), so "
    return text + ("the lead is unlikely to be luck." if lead.exceeds_noise else "this test cannot tell the two apart.")


def _baselines(ranking: Ranking, best: float) -> tuple[bool, str]:
    """Whether the leader lost to a baseline, and the sentence that says so."""
    errors = baseline_errors(ranking)
    if not errors:
        return False, ""
    name, error = next(iter(errors.items()))
    text = f"The best simple baseline, {baseline_meaning(name)} ({name}), scored {error_text(error, ranking.metric)}"
    outcome = outcome_of(best, error)
    if outcome == "tie":
        return False, f"{text}, the same as the leader."
    if outcome == "loss":
        return True, f"{text}, which is better than the leader."
    medians = (median_error(each, ranking.metric) for each in ranking.candidates)
    ahead = sum(median is not None and outcome_of(median, error) == "win" for median in medians)
    return False, f"{text}. It was beaten by {ahead} of {counted(len(ranking.candidates), 'candidate')}."


def _seeds(ranking: Ranking) -> str:
    leader, metric, sentences = ranking.candidates[0], ranking.metric, []
    spread = leader.metrics[metric]
    if spread and leader.repeats > 1:
        low, high = (error_text(value, metric) for value in (spread.minimum, spread.maximum))
        scores = f"always scored {low}" if low == high else f"scored from {low} to {high}"
        sentences.append(f"Over {leader.repeats:,} seeds, {_name(leader.label)} {scores}. Ranks go by the median seed.")
    elif any(each.repeats > 1 for each in ranking.candidates):
        sentences.append(
            f"{_name(leader.label)} does not depend on the seed. Those that do are ranked by their median seed."
        )
    elif any(each.training_curve for each in ranking.candidates):
        sentences.append("Each network ran with one seed, so the luck of the seed was not measured: raise repeats.")
    if failed := [f"{each.label} ({each.failures} of {each.repeats})" for each in ranking.candidates if each.failures]:
        sentences.append(f"Some runs gave no finite prediction: {joined(failed)}.")
    return " ".join(sentences)
