"""Builds and checks the packages for Windows and Linux. See docs/installing.md."""
