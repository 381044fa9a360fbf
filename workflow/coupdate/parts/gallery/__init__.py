"""How an account scores a sample."""
