"""A command's output as a query."""

from precedent_client.marker import strip_supplied
from precedent_client.terminal import uncoloured


def excerpt(output: str, limit: int) -> str:
    """At most `limit` characters. A failure is told first or last, seldom in the middle."""
    # A progress bar redraws its line, and only the last drawing was meant to be read.
    lines = (
        line.rstrip().rpartition("\r")[2] for line in uncoloured(strip_supplied(output)).split("\n")
    )
    text = "\n".join(line for line in lines if line).replace("\0", "")
    if len(text) <= limit:
        return text
    head = limit // 4
    return f"{text[:head]}\n{text[head + 1 - limit :]}"
