"""Readings, forecasts and control values in; alerts out, each with its reason."""
