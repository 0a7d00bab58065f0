"""From a legal nest to its replacement tree, and from that to C."""
