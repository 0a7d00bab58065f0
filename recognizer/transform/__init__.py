"""From matches to edited source: legality, guards, rendering and the edits themselves."""
