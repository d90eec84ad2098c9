"""The Slack app: asking, saving a thread as a closeout, and one thread for each alert."""
