"""No project waits for another: in the worker's queue, and at the web server's door."""

import asyncio

import pytest

from foundation import admission
from foundation.admission import MustWait, Seat
from foundation.models import Job
from foundation.work import turns
from foundation.work.queue import Priority
from foundation.work.runner import MAIN, lane_of, run_next_batch
from foundation.work.turns import Line, Turns
from memory.search.ranking.passages import embedding_text
from tests.incidents.alerts.senders import Source, alert


@pytest.fixture
def serve(monkeypatch):
    """Who is served in turn, on a clock that only the batches move."""
    now, worker = [0.0], Turns()
    monkeypatch.setattr(turns, "time", type("Clock", (), {"monotonic": lambda: now[0]}))

    def serve(seconds_by_line, batches):
        served = []
        for _ in range(batches):
            line = worker.in_order(list(seconds_by_line))[0]
            now[0] += seconds_by_line[line]
            worker.served(line, seconds_by_line[line])
            served.append(line)
        return served

    return serve


def test_projects_share_the_time_whatever_their_priorities(serve):
    slow, quick = Line("embed", "a", Priority.EMBED), Line("compare", "b", Priority.COMPARE_BULK)
    served = serve({slow: 2, quick: 0.5}, 50)
    assert (served.count(slow), served.count(quick)) == (10, 40)


def test_an_idle_project_goes_next_but_has_saved_up_no_time(serve):
    busy, new = Line("embed", "a", Priority.EMBED), Line("embed", "b", Priority.EMBED)
    serve({busy: 1}, 100)
    served = serve({busy: 1, new: 1}, 10)
    assert served[0] == new and served.count(new) == 5


def test_new_facts_do_not_wait_out_their_projects_one_long_batch(serve):
    other, long = Line("import", "a", Priority.IMPORT), Line("compare", "b", Priority.COMPARE)
    serve({long: 60, other: 1}, 1)
    new_facts = Line("embed", "b", Priority.EMBED)
    assert serve({other: 1, new_facts: 0.1}, 4) == [other, other, new_facts, other]


def test_an_import_is_not_starved_by_its_own_projects_urgent_work(serve):
    urgent, bulk = Line("compare", "a", Priority.COMPARE), Line("import", "a", Priority.IMPORT)
    assert bulk in serve({urgent: 0.5, bulk: 0.5}, 4)


def test_an_alert_is_recalled_while_the_main_lane_has_not_moved(admin, outsider):
    outsider.add("Owed to another project")
    Source(admin).send(alert())
    assert run_next_batch("alerts")
    assert not Job.objects.filter(kind="alert").exists()
    assert Job.objects.filter(kind="embed").exists()
    assert MAIN not in {lane_of(kind) for kind in ("alert_firing", "deliver")}


def test_any_large_write_is_bulk(api):
    lines = (f"Worker {number} lost the lease of shard {number * 7}." for number in range(3000))
    api.post("/add", {"text": "\n".join(lines)})
    assert Job.objects.exists()
    assert not Job.objects.filter(priority__lt=Priority.IMPORT).exists()


def test_a_logs_repeated_lines_are_embedded_once():
    lines = [f"09:14:{second:02} retry {second} got 503 from ledger" for second in range(30)]
    folded = embedding_text("", " ".join([*lines, "giving up: circuit open"]))
    assert "503 from ledger" in folded and "circuit open" in folded and len(folded) < 120


def test_writers_beyond_the_seats_wait_in_order_and_other_projects_do_not():
    async def scene():
        seated = [Seat() for _ in range(admission.SEATS)]
        for seat in seated:
            seat.take("busy")
        with pytest.raises(MustWait):
            Seat().take("busy")
        (other := Seat()).take("other")
        first, gone, last = waiting = [Seat(), Seat(), Seat()]
        tasks = [asyncio.create_task(seat.wait("busy")) for seat in waiting]
        await asyncio.sleep(0)
        tasks[1].cancel()
        await asyncio.sleep(0)
        seated.pop().leave()
        assert (first.project, last.project) == ("busy", None)
        first.leave()
        await asyncio.wait_for(asyncio.gather(tasks[0], tasks[2]), 5)
        for seat in (*seated, other, gone, last):
            seat.leave()

    asyncio.run(scene())
    assert admission._taken["busy"] == 0
