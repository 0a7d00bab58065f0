"""Passes that change how arrays are reached or laid out."""
