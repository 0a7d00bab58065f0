"""Symbolic execution, which gives loops their trip counts and variables their closed forms."""
