"""Measures the judge on its held-out pairs: `python -m benchmarks.findings [MODEL]`."""

import sys

from training.judge.__main__ import measure

measure(*sys.argv[1:])
