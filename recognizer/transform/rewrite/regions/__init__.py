"""Device data regions: arrays stay on the device across a time loop, or neighbouring rewrites.

Between `recognize_hold` and `recognize_let_go` the host's copy of an array may be stale. So all
host code that runs in between, in any file, must announce its accesses or pause the region.
"""
