from typing import Any

from pydantic import BaseModel, ConfigDict

Cell = int | float | str | None


class Reply(BaseModel):
    """Fields that are not declared are kept as plain JSON, so a newer service loses nothing."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    def __getitem__(self, field: str) -> Any:
        """A script that reads plain JSON goes on working when a later client declares its fields."""
        return dict(self)[field]
