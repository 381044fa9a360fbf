"""What is subtracted from a score, and the space in which vectors are compared."""
