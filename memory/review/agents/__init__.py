"""What a lead does about agents: their held changes, large deletions, and undoing their work."""
