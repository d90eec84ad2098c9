"""Export ModernBERT's inner states: `python -m <this module> SOURCE TARGET ADAPTER LAYER...`.

It stays at 32 bits: the later layers have outlying activations that 8 bits lose.
"""

import sys
from pathlib import Path

import torch
from transformers import AutoModel

from memory.search.encoders.adapters import merge_adapter
from memory.search.encoders.export import LEAST_AGREEMENT, PROBES
from memory.search.encoders.modern_bert import write_states, write_vocabulary
from memory.search.encoders.runtime import GRAPH_FILE, Vocabulary, open_session

MOST_TOKENS = 512


@torch.no_grad()
def main(source: Path, target: Path, adapter: Path, layers: list[int]) -> None:
    bert = AutoModel.from_pretrained(source, dtype=torch.float32).eval()
    merge_adapter(bert, adapter)
    write_vocabulary(bert, source, target)
    write_states(bert, layers, MOST_TOKENS, target / GRAPH_FILE)

    vocabulary = Vocabulary(target)
    tokens = vocabulary.tokenizer.encode(PROBES[-1]).ids[:MOST_TOKENS]
    expected = bert(torch.tensor([tokens]), output_hidden_states=True).hidden_states[layers[-1]]
    given = open_session(target / GRAPH_FILE).run(None, vocabulary.inputs(tokens))
    if torch.cosine_similarity(torch.tensor(given[-1]), expected, dim=-1).min() < LEAST_AGREEMENT:
        raise SystemExit("its export gives other states than the model")


if __name__ == "__main__":
    source, target, adapter, *layers = sys.argv[1:]
    main(Path(source), Path(target), Path(adapter), [int(layer) for layer in layers])
