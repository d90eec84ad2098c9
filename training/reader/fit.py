"""Fits heads to examples."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from incidents.extract.roles.vocabulary import Role
from training.reader.examples import Example
from training.reader.network import Committee, Head

EPOCHS = 14
BATCH = 16
_WEIGHTS = torch.tensor([2.0 if role in (Role.CAUSE, Role.REMEDY) else 1.0 for role in Role])


def fit(examples: Sequence[Example], heads: int) -> Committee:
    return Committee([_fit_head(examples, seed) for seed in range(heads)]).eval()


def _fit_head(examples: Sequence[Example], seed: int) -> Head:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    states = torch.cat([example.states for example in examples])
    head = Head(states.mean(0), states.std(0))
    epochs = [_batches(examples, chance) for _ in range(EPOCHS)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, total_steps=sum(map(len, epochs)), pct_start=0.1
    )
    for batch in (batch for epoch in epochs for batch in epoch):
        optimiser.zero_grad()
        _loss(head, batch).backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return head


def _batches(examples: Sequence[Example], chance: random.Random) -> list[list[Example]]:
    """Of texts that are about equally long, so that little is padding."""
    ordered = sorted(examples, key=lambda each: len(each.states) * chance.uniform(0.7, 1.4))
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return chance.sample(batches, len(batches))


def _loss(head: Head, batch: list[Example]) -> Tensor:
    def padded(tensors: Sequence[Tensor]) -> Tensor:
        return pad_sequence(list(tensors), batch_first=True)

    mirror = padded([torch.arange(len(example.states)).flip(0) for example in batch])
    logits = head(*map(padded, zip(*(each.inputs for each in batch), strict=True)), mirror)
    said, wanted = [], []
    for example, own in zip(batch, logits, strict=True):
        own = own[: len(example.roles)]
        if example.labelled.team:
            # Public texts are labelled by sentence, so only a sentence's best clause is judged.
            said.append(_by_sentence(example, own))
            wanted.append(_by_sentence(example, example.roles))
        else:
            said.append(own)
            wanted.append(example.roles)
    return binary_cross_entropy_with_logits(torch.cat(said), torch.cat(wanted), _WEIGHTS)


def _by_sentence(example: Example, values: Tensor) -> Tensor:
    places = example.sentence_numbers[:, None].expand_as(values)
    empty = values.new_zeros(len(example.sentences), len(Role))
    return empty.scatter_reduce(0, places, values, "amax", include_self=False)
