"""Small frozen types: function bodies as they were written, and loop nests in normal form."""
