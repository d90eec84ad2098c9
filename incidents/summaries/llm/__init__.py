"""A second reading by the team's LLM, for projects that opted in."""
