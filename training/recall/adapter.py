"""Fits low-rank changes to the encoder, for queries alone.

Passages keep the published model's vectors, so every step can rank a query against all of them.
"""

import random
import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from memory.search.encoders.cache import ADAPTED_MODEL, QUERY_ADAPTER
from memory.search.encoders.files import model_folder
from memory.search.ranking.query import searched_words
from training.judge.adapter import LowRank, save_factors
from training.recall.cases import invented
from training.recall.library import embedded, index

BATCH = 48
PASSES = 3
SHARPNESS = 60
# How firmly a query is held near its published vector, so that other subjects are not forgotten.
ANCHOR = 3.0
# The whole change costs pasted logs more than it gains symptoms.
SHARE_KEPT = 0.6
_CHANGED = re.compile(r"layers\.\d+\.(?:attn\.W(?:qkv|o)|mlp\.W[io])")


class QueryEncoder:
    def __init__(self) -> None:
        folder = model_folder(ADAPTED_MODEL)
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._bert = bert = AutoModel.from_pretrained(folder, attn_implementation="eager")
        bert.requires_grad_(False).eval()
        self.changes = {
            n: LowRank(part) for n, part in bert.named_modules() if _CHANGED.fullmatch(n)
        }
        for name, change in self.changes.items():
            bert.set_submodule(name, change)
        self.tuned = [each for each in bert.parameters() if each.requires_grad]

    def __call__(self, queries: Sequence[str]) -> Tensor:
        tokens = self._tokenizer(list(queries), padding=True, return_tensors="pt")
        return functional.normalize(self._bert(**tokens).last_hidden_state[:, 0].float(), dim=-1)

    def batches(self, queries: Sequence[str], chance: random.Random) -> list[list[int]]:
        """Of about equal length, so that little is padding."""
        lengths = [len(each) + 3 * chance.random() for each in self._tokenizer(queries).input_ids]
        ordered = sorted(range(len(queries)), key=lengths.__getitem__)
        batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
        return chance.sample(batches, len(batches))


def fit_adapter() -> None:
    torch.manual_seed(0)
    texts, cases = invented()
    library, queries = index(texts), [searched_words(case.query) for case in cases]
    chance, encoder = random.Random(0), QueryEncoder()
    passages, owners = torch.from_numpy(library.vectors), torch.from_numpy(library.texts)
    anchors = torch.from_numpy(embedded(queries))
    passes = [encoder.batches(queries, chance) for _ in range(PASSES)]
    optimiser = torch.optim.AdamW(encoder.tuned, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-4, total_steps=sum(map(len, passes)), pct_start=0.08, anneal_strategy="linear"
    )
    for number, batches in enumerate(passes, 1):
        losses = []
        for batch in batches:
            vectors = encoder([queries[each] for each in batch])
            wanted = torch.tensor([min(cases[each].relevant) for each in batch])
            odds = SHARPNESS * vectors @ passages.T
            own = odds.masked_fill(owners != wanted[:, None], -torch.inf)
            missed = (odds.logsumexp(1) - own.logsumexp(1)).mean()
            drift = 1 - (vectors * anchors[batch]).sum(1).mean()
            optimiser.zero_grad()
            (missed + ANCHOR * drift).backward()
            nn.utils.clip_grad_norm_(encoder.tuned, 1.0)
            optimiser.step()
            schedule.step()
            losses.append((missed.item(), drift.item()))
        print(f"pass {number}: loss and drift {np.mean(losses, axis=0).round(3)}", flush=True)
    for change in encoder.changes.values():
        change.up.data *= SHARE_KEPT
    save_factors(encoder.changes, QUERY_ADAPTER)
