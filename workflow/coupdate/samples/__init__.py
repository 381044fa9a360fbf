"""Finding and reading what the user brings."""
