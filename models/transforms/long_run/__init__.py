"""The long run: what a driver does to the target once people have had time to adjust.

A forecaster of changes learns from one step to the next, so it sees a driver's first effect and hands the rest to the
trend. `priors` says what is known before the table is read, `regression` revises that with the table's changes and
levels, and `transform` applies the result around any method.
"""
