"""Whether a match may be replaced, and under which run-time tests."""
