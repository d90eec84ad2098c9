"""How often recall finds the precedent, stays silent, and recommends the right fix."""
