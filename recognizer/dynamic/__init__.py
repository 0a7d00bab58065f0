"""Running the user's program: to verify its rewrites, and to profile its loops."""
