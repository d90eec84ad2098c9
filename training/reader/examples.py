"""Labelled texts as training sees them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from incidents.extract.roles.tokens import headings_of, traits_of, windows_of
from incidents.extract.roles.vocabulary import Role
from incidents.extract.sentences import Sentence, sentences_of
from training.reader.encoder import Adapter, Published
from training.reader.texts import Labelled


@dataclass(frozen=True, eq=False)
class Example:
    labelled: Labelled
    sentences: list[Sentence]
    # A row for each token; how many each window has; and which of them each clause has.
    lower_states: Tensor
    lengths: list[int]
    clause_tokens: list[tuple[int, int]]
    # A row for each clause.
    traits: Tensor
    headings: Tensor
    roles: Tensor
    sentence_numbers: Tensor


def example_of(labelled: Labelled, published: Published) -> Example:
    sentences = sentences_of(labelled.text)
    clauses = [(number, span) for number, each in enumerate(sentences) for span in each.clauses]
    roles = torch.zeros(len(clauses), len(Role))
    for row, (_, (start, end)) in enumerate(clauses):
        for first, last, role in labelled.marks:
            if 2 * (min(end, last) - max(start, first)) >= min(end - start, last - first):
                roles[row, role] = 1
    windows = windows_of(published.tokenizer, labelled.text, sentences)
    lengths = [len(window.tokens) for window in windows]
    return Example(
        labelled,
        sentences,
        published.lower_states([window.tokens for window in windows]).half(),
        lengths,
        [
            (sum(lengths[:number]) + start, sum(lengths[:number]) + end)
            for number, window in enumerate(windows)
            for start, end in window.clauses
        ],
        torch.tensor(traits_of(sentences)),
        torch.tensor(headings_of(sentences)),
        roles,
        torch.tensor([number for number, _ in clauses]),
    )


def clause_states(adapter: Adapter, examples: Sequence[Example]) -> list[Tensor]:
    """For each example, what `ClauseEncoder` would give with this adapter."""
    lower = torch.cat([each.lower_states for each in examples]).float()
    states = adapter(lower, [length for each in examples for length in each.lengths])
    means = []
    for example, own in zip(
        examples, states.split([sum(e.lengths) for e in examples]), strict=True
    ):
        shares = torch.zeros(len(example.clause_tokens), len(own))
        for row, (start, end) in enumerate(example.clause_tokens):
            shares[row, start:end] = 1 / (end - start)
        means.append(torch.tensordot(shares, own, 1))
    return means
