"""Our low-rank changes to a published model's weights."""

from pathlib import Path
from typing import Any

import numpy as np
import torch


def merge_adapter(model: Any, adapter: Path) -> None:
    """The file holds two factors for each changed module: `<module>/up` and `<module>/down`."""
    with np.load(adapter) as factors:
        for module in {name.partition("/")[0] for name in factors}:
            up, down = (
                torch.tensor(factors[f"{module}/{side}"]).float() for side in ("up", "down")
            )
            model.get_submodule(module).weight.data += up @ down
