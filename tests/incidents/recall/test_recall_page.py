from memory.models import Access, Feedback, Finding, Memory
from tests.callers import drain

PASTE = "Checkout answers 503 with QueuePool limit reached"


def type_in(web, text, **fields):
    return web.post("/p/shop/", {"q": text, **fields}, headers={"HX-Request": "true"})


def test_a_result_leads_with_the_fix_and_labels_dead_ends(web, pool):
    drain("embed")
    response = type_in(web, PASTE)
    page = response.text

    assert "<html" not in page and 'data-recommendation="apply_known_fix"' in page
    order = ["Move the report job", "A report job held", "Ruled out", "Redis", "wait time"]
    assert sorted(order, key=page.index) == order
    assert "Move the report job" in web.get(response["HX-Replace-Url"]).text
    assert "No precedent" in type_in(web, "the office plants need water").text


def test_the_address_holds_no_secret_and_no_long_paste(web, pool):
    secret = "ghp_" + "a1B2" * 9
    response = type_in(web, f"{PASTE} {secret}")
    assert secret not in response["HX-Replace-Url"] and "holds a secret" in response.text

    address = type_in(web, PASTE + "\n  at com.example.Pool.take" * 200)["HX-Replace-Url"]
    assert len(address) < 100 and PASTE in web.get(address).text


def test_a_query_over_the_limit_is_refused_in_place(web, settings):
    settings.MAX_QUERY_BYTES = 10
    assert "the limit is 10" in type_in(web, PASTE).text


def test_the_timeline_runs_from_the_oldest(api, web):
    for month in ("06", "02", "04"):
        api.file(PASTE, fix=f"Fix of month {month}", occurred_at=f"2025-{month}-10")
    drain("embed")

    response = type_in(web, PASTE, view="timeline")

    assert [row.hit.number for row in response.context["rows"]] == [2, 3, 1]
    assert response.context["points"][-3:] == [("Apr 2025", 1), ("May 2025", 0), ("Jun 2025", 1)]


def test_all_projects_means_only_the_readers_own(engineer, web, outsider):
    outsider.file(PASTE, fix="Their fix")
    assert "Their fix" not in type_in(web, PASTE, scope="all").text

    engineer.user.memberships.create(project=outsider.project, role="viewer")
    assert "Their fix" not in type_in(web, PASTE).text
    assert 'href="/p/other/incidents/1/"' in type_in(web, PASTE, scope="all").text


def test_a_disputed_fix_shows_the_other_side(project, api, web, pool):
    other = api.add("Never run reports on the replica", service="checkout")
    ids = sorted([pool["of"]["fix"]["id"], other["id"]])
    first, second = (Memory.objects.get(pk=each) for each in ids)
    Finding.objects.create(project=project, type="contradiction", first=first, second=second)

    page = type_in(web, PASTE).text

    assert "Disputed." in page and "Never run reports" in page and "apply_known_fix" not in page


def test_feedback_names_the_fix_and_the_search(web, pool):
    reply = type_in(web, PASTE).context["reply"]
    path = f"/p/shop/facts/{pool['of']['fix']['id']}/feedback/"

    web.post(path, {"verdict": "wrong", "recall_id": reply.recall_id})

    feedback = Feedback.objects.get()
    assert feedback.verdict == "wrong" and Access.objects.get(pk=feedback.recall_id).query == PASTE


def test_typing_a_query_is_one_use(web, pool):
    drain("embed")
    for typed in (PASTE[:-8], PASTE[:-4], PASTE):
        type_in(web, typed)
    assert max(Memory.objects.values_list("use_count", flat=True)) == 1
