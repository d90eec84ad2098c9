"""Why did it miss? Replays what a session or one recall saw, for the fact that was expected."""
