"""Fitting a recipe to rows, with its screening and sizing."""
