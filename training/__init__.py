"""How the ridge network is made: from synthetic prints alone."""
