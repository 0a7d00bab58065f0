"""Changes to a Makefile or a CMakeLists.txt. Each is a guess, until a build has proved it."""
