"""Passes that merge, split, peel and clip loops."""
