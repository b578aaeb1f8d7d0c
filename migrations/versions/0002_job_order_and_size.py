"""Keep version numbers for jobs that a later one overtakes, and each job's estimated work."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("model_names", sa.Column("reserved_versions", sa.JSON))
    op.add_column("jobs", sa.Column("estimated_seconds", sa.Double))
    _start_comparisons_again()


def _start_comparisons_again() -> None:
    """This release divides and scores them differently, so the parts that are done would not fit the rest."""
    op.execute(
        "UPDATE jobs SET status = 'queued', phase = NULL, progress = 0, work_seconds = 0 "
        "WHERE id IN (SELECT job_id FROM tasks WHERE step = 'part')"
    )
    op.execute(
        "INSERT INTO tasks (job_id, step, position, status, progress, attempt, lost_attempts) "
        "SELECT DISTINCT job_id, 'split', 0, 'queued', 0, 0, 0 FROM tasks WHERE step = 'part'"
    )
    op.execute("DELETE FROM tasks WHERE step IN ('part', 'combine')")
