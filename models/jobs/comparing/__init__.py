"""Ranking several recipes on the same splits."""
