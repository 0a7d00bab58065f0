"""The half of the bundle that runs on the machine with the GPU, on Python's own library alone."""
