"""Who leaves a full gallery."""
