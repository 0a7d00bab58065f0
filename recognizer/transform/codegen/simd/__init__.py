"""Vector lanes for the loops that the host's threads share. `nests.py` chooses among the forms."""
