"""Template update, simulated on stored scores."""
