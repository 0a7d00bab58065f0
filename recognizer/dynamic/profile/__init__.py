"""Measuring a program's loops as it runs, and what follows from that."""
