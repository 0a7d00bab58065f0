"""From a loop as written to plain assignments: inlining, side effects and jumps."""
