"""What can be known about a nest without changing it: ranges, dependences, liveness, aliasing."""
