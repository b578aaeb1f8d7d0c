"""Everything that an operator can set, read from `SWARMCAST_*` variables."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.urls import celery_redis_settings, postgres_parameters

ENV_PREFIX = "SWARMCAST_"
MEBIBYTE = 2**20

_KEY = re.compile(r"(?P<secret>[A-Za-z0-9._~+/=-]+)(?::(?P<scope>full|predict))?")


@dataclass(frozen=True)
class ApiKey:
    secret: str = field(repr=False)
    predict_only: bool = False


class Settings(BaseSettings):
    # Keys and URLs hold secrets, so neither a repr nor a validation error may show them.
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    root_path: str = ""
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    api_keys: Annotated[tuple[ApiKey, ...], NoDecode] = ()

    data_dir: Path = Path("swarmcast-data")
    database_url: str | None = Field(None, repr=False)
    broker_url: str | None = Field(None, repr=False)

    max_body_bytes: int = Field(64 * MEBIBYTE, ge=1)
    request_timeout_seconds: float = Field(30, gt=0)
    max_queued_jobs: int = Field(1000, ge=1)
    model_cache_bytes: int = Field(256 * MEBIBYTE, ge=0)

    workers: int = Field(2, ge=0, le=256)
    worker_cores: int = Field(1, ge=1, le=256)
    lease_seconds: float = Field(20, ge=1, le=3600)
    job_deadline_seconds: float = Field(8 * 3600, gt=0)  # twice the largest estimate that is accepted

    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def database(self) -> str:
        """The database's URL: the one given, or a file in the data directory."""
        return self.database_url or self._file_url("swarmcast.db")

    @property
    def broker(self) -> str:
        """The broker's URL: the one given, or a file in the data directory."""
        return self.broker_url or self._file_url("broker.db")

    @property
    def data_path(self) -> Path:
        return self.data_dir.expanduser().absolute()

    def _file_url(self, name: str) -> str:
        return "sqlite:///" + quote(str(self.data_path / name))

    @field_validator("api_keys", mode="before")
    @classmethod
    def _parse_keys(cls, value: object) -> object:
        return tuple(_parse_key(entry) for entry in _split(value)) if isinstance(value, str) else value

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _parse_hosts(cls, value: object) -> object:
        return _split(value.lower()) if isinstance(value, str) else value

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _ignore_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("root_path")
    @classmethod
    def _lead_with_slash(cls, value: str) -> str:
        return f"/{value.strip('/')}".rstrip("/")

    @field_validator("database_url")
    @classmethod
    def _check_database(cls, value: str | None) -> str | None:
        if value is None or re.match(r"sqlite:///(?!:memory:).", value):
            return value
        if not value.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
            raise ValueError("must look like postgresql://user:password@host/name or sqlite:///path/to/file")
        postgres_parameters(value)
        return value

    @field_validator("broker_url")
    @classmethod
    def _check_broker(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not value.startswith(("redis://", "rediss://")):
            raise ValueError("must look like redis://:password@host:6379/0; leave it out for the built-in broker")
        celery_redis_settings(value)
        return value


def _split(text: str) -> tuple[str, ...]:
    return tuple(entry.strip() for entry in text.split(",") if entry.strip())


def _parse_key(entry: str) -> ApiKey:
    match = _KEY.fullmatch(entry)
    if match is None:
        raise ValueError("must be KEY or KEY:predict, separated by commas; a key has letters, digits and ._~+/=-")
    return ApiKey(match["secret"], predict_only=match["scope"] == "predict")
