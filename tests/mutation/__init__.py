"""Near misses for the goals of the concept rules, and the check that none is lacking."""
