"""Forecasts: where each point will be."""
