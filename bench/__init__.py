"""Times rewritten kernels against their originals and direct library calls."""
