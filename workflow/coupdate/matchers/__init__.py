"""From samples to features, and from pairs of features to scores."""
