"""Whether a sample is learnt."""
