"""Forecasting a series by its changes: the measures, the network and the structural models behind it."""
