"""Which incidents are one problem, and which of their statements say the same."""
