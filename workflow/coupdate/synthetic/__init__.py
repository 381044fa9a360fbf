"""Seeded synthetic faces, fingerprints and populations."""
