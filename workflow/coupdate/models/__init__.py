"""Predictions of template update that run no simulation."""
