"""From a parallel loop to its pragma or its kernel."""
