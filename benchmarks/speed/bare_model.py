"""Prints the bare model's rate in texts a second: `python -m <this module> MODEL < texts.json`.

Bare means sentence-transformers with every core, in its usual length-sorted batches of 32.
"""

import json
import sys
import time

from memory.search.encoders.files import model_folder
from memory.search.encoders.reference import ReferenceEncoder

if __name__ == "__main__":
    texts = json.load(sys.stdin)
    encoders = [ReferenceEncoder(model_folder(name.strip())) for name in sys.argv[1].split(",")]
    for encoder in encoders:
        encoder.encode(texts[:32])
    start = time.perf_counter()
    for encoder in encoders:
        encoder.encode(texts)
    print(len(texts) / (time.perf_counter() - start))
