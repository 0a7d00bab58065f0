"""One file's analysis, and the searches for concepts in it."""
