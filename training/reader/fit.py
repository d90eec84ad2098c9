"""Fits the heads to the encoder as published, and then the heads and the adapter together."""

import random
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from incidents.extract.roles.vocabulary import Role
from training.reader.encoder import Adapter, Published
from training.reader.examples import Example, clause_states
from training.reader.network import Committee

HEADS = 3
FIRST_EPOCHS = 3
JOINT_EPOCHS = 4
_WEIGHTS = torch.tensor([2.0 if role in (Role.CAUSE, Role.REMEDY) else 1.0 for role in Role])
_QUOTED = [Role.SYMPTOM, Role.CAUSE, Role.REMEDY]
_RANKING_WEIGHT = 0.1
_TOKENS_TO_A_PLACE = 250

States = Callable[[list[Example]], list[Tensor]]


def fit(published: Published, examples: Sequence[Example]) -> tuple[Adapter, Committee]:
    torch.manual_seed(0)
    adapter = Adapter(published)
    with torch.no_grad():
        states = {each: clause_states(adapter, [each])[0] for each in examples}
    committee = _fit_heads(states)
    _fit_together(committee, adapter, examples)
    return adapter, committee


def _fit_heads(states: dict[Example, Tensor]) -> Committee:
    every = torch.cat(list(states.values()))
    committee = Committee(HEADS, every.mean(0), every.std(0))
    groups = [{"params": list(committee.parameters()), "lr": 2e-3}]
    batches = _batches(list(states), FIRST_EPOCHS, 16)
    _descend(committee, groups, batches, lambda batch: [states[each] for each in batch])
    return committee


def _fit_together(committee: Committee, adapter: Adapter, examples: Sequence[Example]) -> None:
    groups = [
        {"params": list(adapter.parameters()), "lr": 1e-3},
        {"params": list(committee.parameters()), "lr": 5e-4},
    ]
    batches = _batches(examples, JOINT_EPOCHS, 8)
    _descend(committee, groups, batches, lambda batch: clause_states(adapter, batch))


def _descend(
    committee: Committee, groups: list[dict], batches: list[list[Example]], states_of: States
) -> None:
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05)
    peaks = [group["lr"] for group in groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, peaks, total_steps=len(batches), pct_start=0.08, anneal_strategy="linear"
    )
    committee.train()
    for step, batch in enumerate(batches, 1):
        optimiser.zero_grad()
        _loss(committee, batch, states_of(batch)).backward()
        torch.nn.utils.clip_grad_norm_([each for group in groups for each in group["params"]], 1.0)
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step} of {len(batches)}", flush=True)
    committee.eval()


def _batches(examples: Sequence[Example], epochs: int, size: int) -> list[list[Example]]:
    """Of texts that are about equally long, so that little is padding.

    A long text fills several places, or the few write-ups would get few of the steps.
    """
    chance, batches = random.Random(0), []
    for _ in range(epochs):
        epoch, filled = list[list[Example]](), size
        for each in sorted(examples, key=lambda each: len(each.roles) * chance.uniform(0.6, 1.6)):
            if filled >= size:
                epoch.append([])
                filled = 0
            epoch[-1].append(each)
            filled += max(1, sum(each.lengths) / _TOKENS_TO_A_PLACE)
        batches += chance.sample(epoch, len(epoch))
    return batches


def _loss(committee: Committee, batch: list[Example], states: list[Tensor]) -> Tensor:
    def padded(tensors: Iterable[Tensor]) -> Tensor:
        return pad_sequence(list(tensors), batch_first=True)

    # Teams put anything under any heading, so the heads also learn to do without it.
    headings = padded(each.headings for each in batch) * (torch.rand(len(batch), 1) > 0.3)
    mirror = padded(torch.arange(len(each.roles)).flip(0) for each in batch)
    given = padded(states), padded(each.traits for each in batch), headings, mirror
    logits = torch.stack([head(*given) for head in committee.heads], 2)
    said, wanted = [], []
    for example, own in zip(batch, logits, strict=True):
        own = own[: len(example.roles)]
        pair = own, example.roles[:, None].expand_as(own)
        if example.labelled.team:
            # Public texts are labelled by sentence, so only a sentence's best clause is judged.
            pair = _by_sentence(example, pair[0]), _by_sentence(example, pair[1])
        said.append(pair[0])
        wanted.append(pair[1])
    ranking = torch.stack(list(map(_ranking_loss, said, wanted))).mean()
    roles = binary_cross_entropy_with_logits(torch.cat(said), torch.cat(wanted), _WEIGHTS)
    return roles + _RANKING_WEIGHT * ranking


def _ranking_loss(said: Tensor, wanted: Tensor) -> Tensor:
    """Only the best is quoted, so a right clause should win or, without one, a blank."""
    said, wanted = said[..., _QUOTED], wanted[..., _QUOTED]
    said = torch.cat([said, torch.zeros_like(said[:1])])
    wanted = torch.cat([wanted, 1 - wanted.amax(0, keepdim=True)])
    return (said.logsumexp(0) - said.masked_fill(wanted == 0, -1e4).logsumexp(0)).mean()


def _by_sentence(example: Example, values: Tensor) -> Tensor:
    places = example.sentence_numbers[:, None, None].expand_as(values)
    empty = values.new_zeros(len(example.sentences), *values.shape[1:])
    return empty.scatter_reduce(0, places, values, "amax", include_self=False)
