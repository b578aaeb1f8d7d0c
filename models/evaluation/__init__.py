"""Scoring a method on rows that it has not seen."""
