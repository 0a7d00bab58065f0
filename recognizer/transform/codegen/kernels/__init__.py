"""The description of a parallel loop from which a template makes a device kernel."""
