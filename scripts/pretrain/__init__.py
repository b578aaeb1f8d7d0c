"""Pretraining the seasonal forecaster's network."""
