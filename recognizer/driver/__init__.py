"""Many files at once: finding them and their flags, and working on them side by side."""
