"""Brings the many spellings of a loop to one form. `pipeline.py` lists the passes in order."""
