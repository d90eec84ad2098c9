"""Scores a server of its own on the invented incidents, in whole and in projects of five."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.recall.judged import SETS, Marks, read_stories
from tests.live import LiveServer, wait_for

SMALL = 5


def post(api, path, body):
    return api.post(path, json=body).raise_for_status().json()


def file_incident(api, story):
    return post(api, "/api/v1/incidents/", story.as_incident())["id"]


def add_fact(api, story):
    return post(api, "/add", story.as_fact())["results"][0]["id"]


def in_fives(stories):
    """Each group with the next, whose queries have no precedent in it."""
    count = len(stories) // SMALL
    groups = [stories[start::count][:SMALL] for start in range(count)]
    return list(zip(groups, groups[1:] + groups[:1], strict=True))


def measure(server, projects, store, embedded):
    marks = Marks()
    for stories, strangers in projects:
        api = server.new_project().api
        filed = {store(api, story): story for story in stories}
        if embedded:
            server.settle(timeout=1800)

        def recall(query, api=api):
            return post(api, "/api/v1/recall/", {"query": query, "limit": 5})

        marks.ask(recall, filed, strangers)
    return marks


def report(label, marks):
    figures = (f"{name} {sum(flags)}/{len(flags)}" for name, flags in sorted(marks.flags.items()))
    print(f"{label:26}", *figures, sep="  ", flush=True)
    for query, fix in marks.wrongly_applied:
        print(f"    {query!r} got {fix!r}")


def main():
    parser = ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help=" or ".join(SETS))
    parser.add_argument("--port", type=int)
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--model", help="in place of the default embedding model")
    model.add_argument("--no-model", action="store_true", help="search by keyword alone")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # Under root, PostgreSQL runs as another user.
        name = f"{folder}/absent" if args.no_model else args.model
        settings = {"PRECEDENT_EMBEDDING_MODEL": name} if name else {}
        server = LiveServer(Path(folder, "data"), port=args.port, **settings)
        try:
            server.start(ready=not args.no_model)
            wait_for(server.health, "the server")
            for chosen in args.sets:
                stories = read_stories(chosen)
                others = [
                    story for other in SETS if other != chosen for story in read_stories(other)
                ]
                for label, projects, store in (
                    ("one project", [(stories, others)], file_incident),
                    ("five incidents", in_fives(stories), file_incident),
                    ("five facts", in_fives(stories), add_fact),
                ):
                    report(
                        f"{chosen}, {label}", measure(server, projects, store, not args.no_model)
                    )
        finally:
            server.stop()


if __name__ == "__main__":
    main()
