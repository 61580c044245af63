"""Estimates: where a point was on a day when it was not read."""
