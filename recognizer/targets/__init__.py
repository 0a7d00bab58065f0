"""The targets, and where this machine has their libraries."""
