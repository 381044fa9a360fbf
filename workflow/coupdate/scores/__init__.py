"""Storing features and scores, and reading scores from elsewhere."""
