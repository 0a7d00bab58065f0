"""A rewrite that was made in one build is right in another, with other sizes, types and modes."""
