"""Checking rewrites against their originals, on the user's own program and data."""
