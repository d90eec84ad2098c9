"""Reading incidents in the background, and having a person confirm what was read."""
