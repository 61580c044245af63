"""Forecasters, estimators for covered points, and how they are scored."""
