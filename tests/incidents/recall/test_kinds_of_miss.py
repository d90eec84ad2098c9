"""Ways in which a precedent on record went unseen, or the wrong one was offered."""

import pytest

from precedent_client import phrases
from tests.callers import drain

ERROR = "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached"
TRACE = f"""\
2026-03-14 09:12:44,120 INFO  worker-7 request id=4f1c9a2e path=/cart/confirm
Traceback (most recent call last):
  File "/srv/app/views/cart.py", line 88, in confirm
    basket = load_basket(request.user, include_vouchers=True)
  File "/srv/app/store/baskets.py", line 41, in load_basket
    return session.scalars(statement).one()
  File "/usr/lib/python3.11/site-packages/sqlalchemy/orm/session.py", line 2262, in scalars
    return self._execute_internal(statement, params=params)
  File "/usr/lib/python3.11/site-packages/sqlalchemy/pool/impl.py", line 168, in _do_get
    raise exc.TimeoutError(
{ERROR}
2026-03-14 09:12:44,131 INFO  worker-7 response status=500 bytes=145
"""
TEST_RUN = """\
=================================== FAILURES ===================================
______________________ test_invoice_totals_are_rounded _______________________
    def test_invoice_totals_are_rounded(ledger):
>       assert ledger.total() == expected
E       {error}
tests/billing/test_invoices.py:31: {name}
=========================== short test summary info ============================
FAILED tests/billing/test_invoices.py::test_invoice_totals_are_rounded - {error}
========================= 1 failed, 212 passed in 8.41s ========================
"""
LOOSE = (
    "checkout-service returns 429 when the replay worker sends its backlog in one burst",
    "Calls to checkout-service must use exponential backoff with jitter, capped at 30 s",
    "Run the checkout-service schema migrations before deploying its workers",
)


def close(reply):
    return [hit["label"] for hit in reply["incidents"] if not hit["weak"]]


def test_an_error_is_found_as_well_inside_its_stack_trace(api, pool):
    drain("embed")
    alone, inside = (api.recall(query)["incidents"][0] for query in (ERROR, TRACE))
    assert inside["label"] == "INC-1" and not inside["weak"]
    assert inside["score"] > alone["score"] - 0.08


def test_the_same_test_with_another_error_is_no_precedent(api, pool):
    known = "AssertionError: Decimal('10.01') != Decimal('10.00')"
    symptom = f"test_invoice_totals_are_rounded fails with {known}"
    api.file("Invoice totals off by a cent", text=f"Symptom: {symptom}\nFix: Round half to even.")
    drain("embed")
    assert close(api.recall(TEST_RUN.format(error=known, name="AssertionError"))) == ["INC-2"]
    other = "ModuleNotFoundError: No module named 'babel'"
    reply = api.recall(TEST_RUN.format(error=other, name="ModuleNotFoundError"))
    assert reply["recommendation"] == "no_match"


def test_a_fact_without_a_service_is_of_the_one_that_it_names(api):
    named, other = api.add(LOOSE[0]), api.add("A replay burst makes checkout-services2 give 429")
    shown = api.search("429 burst replay", service="Checkout Service")["results"]
    assert [hit["id"] for hit in shown] == [named["id"]]

    api.delete("/delete", service="checkout-service")
    assert {fact["id"] for fact in api.get("/list")["results"]} == {named["id"], other["id"]}


@pytest.mark.parametrize("wrong", [{"service": "mailer"}, {"after": "2999-01-01"}])
def test_a_filter_that_hid_the_match_is_named(api, web, pool, wrong):
    drain("embed")
    reply = api.recall(ERROR, view="brief", **wrong)
    assert reply["recommendation"] == "no_match" and reply["incidents"] == []
    hidden = reply["hidden_match"]
    assert (hidden["incident_label"], hidden["filters"]) == ("INC-1", list(wrong))
    assert phrases.verdict(reply).startswith("A filter hid a match: INC-1.")
    page = web.get("/p/shop/", {"q": ERROR, **wrong}).text
    assert "A filter hid a match" in page and "No precedent" not in page
    assert api.recall("the office printer jams", **wrong)["hidden_match"] is None


def test_no_match_is_said_to_be_hidden_in_another_users_memory(api, pool):
    assert api.recall(ERROR, user_id="ana", service="mailer")["hidden_match"] is None


@pytest.mark.parametrize("service", [{}, {"service": "checkout-service"}])
def test_loose_facts_about_a_service_come_back_together(api, pool, service):
    for text in LOOSE:
        api.post("/add", {"text": text, **service})
    api.add("Run the ledger-service schema migrations by hand")
    drain("embed")
    reply = api.recall("checkout-service 429 burst replay retry backoff", view="brief")
    shown = [hit for hit in reply["memories"] if not hit["weak"]] + reply["service_notes"]
    assert sorted(fact["memory"] for fact in shown) == sorted(LOOSE)


def test_a_matched_services_gotchas_and_constraints_are_offered(api, web, pool):
    rule = api.add("Never deploy between noon and two", "constraint", service="checkout")
    api.add("Its sandbox resets on Mondays", "gotcha", service="mailer")
    api.add("Restart it twice", "fix", service="checkout")
    retired = api.add("Drain it by hand", "gotcha", service="checkout")
    api.post(f"/api/v1/memories/{retired['id']}/archive/")
    drain("embed")
    assert [note["id"] for note in api.recall(ERROR)["service_notes"]] == [rule["id"]]
    assert rule["memory"] in web.get("/p/shop/", {"q": ERROR}).text
    assert api.recall("the office printer jams")["service_notes"] == []
    assert api.recall(ERROR, kind="fix")["service_notes"] == []


def test_a_decision_is_found_by_that_word(api, pool):
    decision = api.add("We chose idempotency keys over locks for payments", "decision")
    api.add("Payments time out when the bank's gateway restarts")
    drain("embed")
    best = api.search("payments design decision")["results"][0]
    assert best["id"] == decision["id"] and not best["weak"]


@pytest.mark.parametrize("topics", [[], ["gotcha"]])
def test_asking_for_gotchas_leads_with_the_warning_sign(api, topics):
    text = (
        "Symptoms: Checkout answers 503 under load. Ruled out: checkout's Redis cache. "
        "Root cause: A report held the pool. Fix: Move it. Warning sign: Pool wait time climbs."
    )
    api.post("/add", {"text": text, "topics": topics})
    drain("embed")
    kinds = [hit["kind"] for hit in api.search("checkout 503", topics="gotcha")["results"]]
    assert "warning_sign" in kinds[:4] and kinds[0] != "ruled_out"
