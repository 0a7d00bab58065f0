"""Passes that bring sums and their temporaries to one form."""
