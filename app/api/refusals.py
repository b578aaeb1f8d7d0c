"""The errors of each call, for /docs: those that follow from its shape, and those that are its own."""

from collections import defaultdict
from typing import Any

_READING = (
    "unreadable_file wrong_encoding unknown_sheet empty_table ragged_rows no_header ambiguous_decimal ambiguous_dates "
    "table_too_large"
)
_FORECASTING = (
    "needs_time until_in_history bad_time unknown_driver unknown_group bad_plan bad_event event_needs_size "
    "horizon_too_far request_too_large"
)
_MODEL, _DATASET = {404: "model_not_found"}, {404: "dataset_not_found"}
_OWN: dict[str, dict[int, str]] = {
    "upload_dataset": {422: _READING},
    "join_datasets": _DATASET | {422: "unknown_column column_repeated no_keys_match repeated_keys"},
    "append_datasets": _DATASET | {422: "no_columns_match column_types_differ"},
    "profile_dataset": {422: "unknown_column time_not_readable"},
    "chart_dataset": {422: "unknown_column not_numeric time_not_readable"},
    "delete_dataset": {409: "dataset_in_use"},
    "submit_job": _DATASET | {
        422: "unknown_column not_numeric time_not_readable repeated_time too_few_rows method_unsuited "
        "unknown_holidays bad_event event_needs_size setting_without_effect job_too_large idempotency_key_reused",
        429: "queue_full",
    },
    **{name: _MODEL | {409: "job_not_succeeded"} for name in ("get_job_result", "get_job_report")},
    "delete_job": {409: "job_active"},
    "import_model": {422: "invalid_model"},
    **{name: {422: "name_needed"} for name in ("pin_version", "unpin_version")},
    "roll_back": {409: "no_earlier_version", 422: "name_needed"},
    "rename_model": {409: "name_taken model_pinned"},
    "delete_model": {409: "several_versions model_pinned"},
    "predict": _MODEL | {
        422: "missing_column unknown_column missing_value not_a_number unknown_group bad_time horizon_too_far "
        "unknown_category too_many_rows"
    },
    "forecast_scenarios": _MODEL | {422: f"{_FORECASTING} bad_event event_needs_size event_in_history"},
    "plan_a_fare": _MODEL | {422: "needs_time until_in_history unknown_driver not_a_fare no_riders bad_plan"},
    **{name: _DATASET | {422: "no_later_rows targets_differ"} for name in ("track_model", "chart_tracking")},
    "adjust_a_fare": _MODEL | {422: "index_mismatch granted_above_allowed granted_below_floor fare_not_positive"},
    "ready": {503: "not_ready"},
}  # fmt: skip
_MEANINGS = {
    401: "No key, or an unknown one",
    403: "Not open to this key or this page",
    404: "No such thing",
    409: "Not in its present state",
    413: "The body is too large",
    415: "JSON under another content type",
    422: "The request cannot be used as it stands",
    429: "Try again after `Retry-After` seconds",
    503: "The database does not answer",
}


def refusals_of(operation: dict[str, Any]) -> dict[str, str]:
    """By status, a description that lists the usual codes."""
    codes: dict[int, list[str]] = defaultdict(list)
    if "security" in operation:
        codes[401] += ["key_missing", "key_invalid"]
        codes[403] += ["key_predict_only", "origin_not_allowed"]
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "path":
            codes[404].append(f"{parameter['name'].replace('name', 'model')}_not_found")
        else:
            codes[422].append("invalid_request")
    if "requestBody" in operation:
        codes[413].append("body_too_large")
        codes[415].append("unsupported_media_type")
        codes[422] += ["invalid_json", "invalid_request"]
    for status, own in _OWN.get(operation["operationId"], {}).items():
        codes[status] += own.split()
    return {
        str(status): f"{_MEANINGS[status]}: " + ", ".join(f"`{code}`" for code in dict.fromkeys(codes[status]))
        for status in sorted(codes)
    }
