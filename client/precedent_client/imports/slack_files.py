"""The names of the files in a Slack export."""

import re

DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
# Beside the channels' folders.
LIST = re.compile(
    r"(?:channels|groups|dms|mpims|(?:org_)?users|integration_logs|canvases|lists|content_flags"
    r"|file_conversations|huddle_transcripts)\.json"
)
