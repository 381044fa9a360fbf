"""The papers' claims, each put to the test of this study's own results."""
