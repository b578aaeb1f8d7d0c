from pydantic import BaseModel, ConfigDict

Cell = int | float | str | None


class Reply(BaseModel):
    """Fields that are not declared here are kept as plain JSON, so a newer service loses nothing."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


class Notice(Reply):
    code: str
    message: str


class Health(Reply):
    ready: bool
    database: bool
    broker: bool
    workers: int | None
    warnings: list[Notice]
