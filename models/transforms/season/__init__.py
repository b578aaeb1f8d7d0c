"""Seasons and holidays: `cycles` and `days` estimate them, from the regressors that `calendars` makes."""
