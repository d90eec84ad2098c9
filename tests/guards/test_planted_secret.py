"""A secret is put in every text field of every route, tool and form, and must be kept nowhere."""

from contextlib import contextmanager

import pytest
from bs4 import BeautifulSoup

from precedent.gateways.mcp.view import TOOL_SETS
from tests.callers import drain
from tests.databases import everything_stored
from tests.guards.routes import API, PAGES, rolled_back, rows_written
from tests.incidents.alerts import senders
from tests.incidents.imports import samples

TAIL = "Zq8Lm2Xv7Rt4Kp9Wn3Bd6Hs1Jc5Fy0Ga2Ue7"
SECRET = f"ghp_{TAIL}"
TEXT = f"it used {SECRET} there"


@contextmanager
def not_stored(what):
    """Looks in each table that is written meanwhile, and then rolls the writes back."""
    before = rows_written()
    with rolled_back():
        yield
        written = [table for table, count in rows_written().items() if count != before[table]]
        leaks = everything_stored(TAIL, written) if written else ""
    assert not leaks, what


def planted(schema, definitions):
    """A value of the schema with the secret in each free text; None if it has no such place."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return next(filter(None, (planted(each, definitions) for each in schema["anyOf"])), None)
    if schema.get("type") == "string" and not schema.keys() & {
        "enum",
        "const",
        "format",
        "pattern",
    }:
        return TEXT
    if schema.get("type") == "array":
        return (item := planted(schema["items"], definitions)) and [item]
    if "properties" in schema:
        required = {name: schema["properties"][name] for name in schema.get("required", ())}
        values = {name: planted(each, definitions) for name, each in schema["properties"].items()}
        choices = {name: choice(each, definitions) for name, each in required.items()}
        return {name: value for name, value in (choices | nonempty(values)).items() if value}
    return {"note": TEXT, SECRET: "x"} if schema.get("type") == "object" else None


def nonempty(values):
    return {name: value for name, value in values.items() if value}


def choice(schema, definitions):
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
    return schema.get("enum", [None])[0]


def variations(model, valid):
    """The valid input with the secret in one field at a time, since some fields exclude others."""
    schema = model.model_json_schema() if model else {"properties": {}}
    values = {n: planted(each, schema.get("$defs", {})) for n, each in schema["properties"].items()}
    return [valid | {name: value} for name, value in nonempty(values).items()]


@pytest.mark.parametrize("route", API, ids=str)
def test_api_route(world, route):
    endpoint, headers = route.endpoint, dict.fromkeys(["X-Session-Id", "X-Tool-Call-Id"], SECRET)
    bodies = variations(endpoint.model("body") or endpoint.model("form"), world.body(route) or {})
    requests = [{"body": body} for body in bodies]
    requests += [
        {"query": query} for query in variations(endpoint.model("query"), world.query(route))
    ]
    for request in [*requests, {"headers": headers | {"Idempotency-Key": SECRET}}]:
        with not_stored(request):
            assert world.send(world.admin, route, **request).status_code < 500, request


@pytest.mark.parametrize("tool", TOOL_SETS["all"], ids=lambda tool: tool.name)
def test_mcp_tool(world, tool):
    for arguments in variations(tool.model, world.arguments(tool)):
        with not_stored(arguments):
            assert world.call(world.admin, tool, arguments)[0].status_code == 200


def filled_in(form):
    data = {}
    for control in form.select("input[name], textarea[name], select[name], button[name]"):
        if control.name == "select":
            option = control.select_one("option[selected]") or control.select_one("option")
            value = option["value"] if option else ""
        elif control.name == "textarea" or control.get("type", control.name) in (
            "input",
            "text",
            "search",
        ):
            value = TEXT
        elif control.get("type") in ("checkbox", "radio") and not control.has_attr("checked"):
            continue
        else:
            value = control.get("value", "")
        data.setdefault(control["name"], value)
    return data


def test_every_form(world):
    browser, tried, saved = world.browsers[world.admin], set(), 0
    for page in (world.path(route) for route in PAGES):
        response = browser.get(page)
        if not response.get("Content-Type", "").startswith("text/html"):
            continue
        for form in BeautifulSoup(response.content, "lxml").select("form"):
            data, action = filled_in(form), form.get("action") or page
            if TEXT in data.values() and (action, *data) not in tried:
                tried.add((action, *data))
                with not_stored(action):
                    send = browser.post if form.get("method") == "post" else browser.get
                    status = send(action, data).status_code
                    assert status < 500, action
                    saved += status == 302
    assert saved >= 15


def test_uploads_and_alerts(world):
    files = {
        f"{SECRET}.md": f"# {TEXT}\n\n## Root cause\n\n{TEXT}\n\n## Timeline\n\n{TEXT}",
        "table.csv": f"Title,Fix,{SECRET}\n{TEXT},{TEXT},{TEXT}\n",
        "broken.json": f'{{"title": "{TEXT}',
        "all.zip": samples.as_zip({f"{SECRET}/page.html": f"<h1>{TEXT}</h1><p>{TEXT}</p>"}),
    }
    for preview in (True, False):
        samples.upload(world.admin, files, preview=preview)
        assert not everything_stored(TAIL)
    world.source.send(senders.alert(TEXT, TEXT, service=TEXT, instance=TEXT))
    drain("import", "alert")
    assert not everything_stored(TAIL)
    assert "it used [REDACTED] there" in everything_stored()


def test_the_servers_logs(live, live_project):
    api, headers = live_project.api, {"X-Session-Id": SECRET, "X-Request-Id": SECRET}
    statuses = [
        api.post("/add", json={"text": TEXT}, headers=headers).status_code,
        api.post("/search", json={"query": TEXT}).status_code,
        api.post("/add", json={SECRET: TEXT}).status_code,
        api.post("/add", content=f'{{"text": "{TEXT}').status_code,
        api.get("/list", params={"service": TEXT}).status_code,
        api.get(f"/api/v1/incidents/{SECRET}/").status_code,
        api.get(f"/{SECRET}").status_code,
        api.get("/list", headers={"Authorization": f"Bearer {SECRET}"}).status_code,
    ]
    assert statuses == [200, 200, 400, 400, 200, 404, 404, 401]
    live.settle()
    logs = "".join(path.read_text(errors="replace") for path in live.folder.logs.iterdir())
    assert "search" in logs and TAIL not in logs and live_project.key not in logs
