import json
from collections.abc import Callable

from swarmcast.client import Job
from swarmcast.terminal.screen import Screen
from swarmcast.terminal.text import moment


def _state(job: Job) -> str:
    return f"running {job.progress:.0%}" if job.status == "running" else job.status


JOB_COLUMNS: dict[str, Callable[[Job], object]] = {
    "id": lambda job: job.id,
    "kind": lambda job: job.kind,
    "name": lambda job: job.name,
    "status": _state,
    "created": lambda job: moment(job.created_at),
}


def show_job(screen: Screen, job: Job) -> None:
    facts = {title: cell(job) for title, cell in JOB_COLUMNS.items()} | {
        "phase": None if job.has_ended else job.phase,
        "attempt": job.attempt if job.attempt > 1 else None,
        "dataset": job.dataset_id,
        "model": job.model_id,
        "report": job.report_url,
        "error": job.error and job.error.message,
        "spec": json.dumps(job.spec, ensure_ascii=False),
    }

    def draw() -> None:
        for title, fact in facts.items():
            if fact is not None:
                screen.line(f"{title:<9}{fact}")

    screen.result(job, draw)
    screen.warn(job.warnings)
