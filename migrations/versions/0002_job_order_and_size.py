"""Keep version numbers for jobs that a later one overtakes, and each job's estimated work."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("model_names", sa.Column("reserved_versions", sa.JSON))
    op.add_column("jobs", sa.Column("estimated_seconds", sa.Double))
