"""From a nest to facts, and from goals to proofs. This is the only package that imports pyswip."""
