"""Train the reader again: `python -m training.reader CORPUS`. See docs/reader.md."""

import argparse
from pathlib import Path

from incidents.extract.roles.model import ADAPTER_FILE, HEAD_FILE, load_model
from incidents.extract.sentences import sentences_of
from incidents.extract.statements import read_statements
from training.reader import texts
from training.reader.encoder import Published
from training.reader.examples import clause_states, example_of
from training.reader.fit import fit
from training.reader.measure import measure


def train(labelled: list[texts.Labelled]) -> None:
    published = Published()
    examples = [example_of(each, published) for each in labelled if sentences_of(each.text)]
    print(f"{len(examples)} texts, {sum(len(each.sentences) for each in examples)} sentences")
    adapter, committee = fit(published, examples)
    adapter.save(ADAPTER_FILE)
    first = examples[0]
    states = clause_states(adapter, [first])[0].detach()
    committee.save((states, first.traits, first.headings), HEAD_FILE)


def report(name: str) -> None:
    """Through the exported model, as the server runs it."""
    model = load_model()
    figures = measure((each, read_statements(model, each.text)) for each in texts.held_out(name))
    print(f"{name}:", "; ".join(f"{figure} {value:.2f}" for figure, value in figures.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="without it, only measure")
    if corpus := parser.parse_args().corpus:
        train(texts.public(corpus) + texts.invented())
    report("tuning")
    report("outcomes")
    report("long")
    report("write-ups")
    report("test")


main()
