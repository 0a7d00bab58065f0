"""Choosing what to replace in a file, and writing the whole result."""
