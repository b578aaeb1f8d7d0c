"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("n_rows", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("columns", sa.JSON, nullable=False),
        sa.Column("how_read", sa.JSON),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.Index("ix_datasets_name_id", "name", "id"),
    )
    op.create_table(
        "dataset_chunks",
        sa.Column("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("first_row", sa.Integer, primary_key=True),
        sa.Column("cells", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="SET NULL"), index=True),
        sa.Column("model_id", sa.Text),
        sa.Column("idempotency_key", sa.Text, unique=True),
        sa.Column("body_sha256", sa.Text),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("phase", sa.Text),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("work_seconds", sa.Double, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("turn_at", sa.DateTime, nullable=False),
        sa.Column("started_at", sa.DateTime),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("result", sa.LargeBinary),
        sa.Index("ix_jobs_status_turn_at", "status", "turn_at"),
        sa.Index("ix_jobs_name_id", "name", "id"),
    )
    op.create_table(
        "tasks",
        sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("step", sa.String(16), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("lost_attempts", sa.Integer, nullable=False),
        sa.Column("worker_id", sa.Text),
        sa.Column("lease_until", sa.DateTime),
        sa.Column("output", sa.LargeBinary),
        sa.Index("ix_tasks_status_job_id_position", "status", "job_id", "position"),
    )
    op.create_table(
        "model_names",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("last_version", sa.Integer, nullable=False),
        sa.Column("pinned_version", sa.Integer),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, sa.ForeignKey("model_names.name")),
        sa.Column("version", sa.Integer),
        sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="SET NULL"), index=True),
        sa.Column("dataset_id", sa.Text, sa.ForeignKey("datasets.id", ondelete="SET NULL"), index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("card", sa.JSON, nullable=False),
        sa.Column("document", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("name", "version"),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("alive_until", sa.DateTime, nullable=False),
    )
