"""Remove credentials from text and JSON, and leave everything that only looks like one.

Text is first made plain (`views`). A credential is then known by its shape (`shapes`,
`private_keys`), by the name it is given to (`assignments`, `records`, `tables`, all judged by
`values.is_secret`) or by where it stands (`places`, `commands`, `calls`, `answers`, `sentences`).
Randomness alone is never enough: hashes, trace ids and pod names are what an incident is found by.
"""

from .data import redact_data
from .personal import PERSONAL
from .rules import MASK
from .texts import Redacted, redact

__all__ = ["MASK", "PERSONAL", "Redacted", "redact", "redact_data"]
