"""No page scrolls sideways, however long an unbroken name is."""

from urllib.parse import urlsplit

from django.contrib.staticfiles import finders

from tests.browsing import SIZES, chromium
from tests.callers import drain
from tests.guards.routes import PAGES
from tests.guards.world import CANARY
from tests.incidents.alerts import senders

LONG = "W" * 200
SEARCHES = [
    *(f"?q={CANARY}+is+down{more}" for more in ("", "&view=timeline", "&scope=all")),
    f"digest/?service={CANARY}",
    f"closeout/?title={CANARY}+is+down&service={CANARY}",
    f"incidents/new/?service={CANARY}",
    "patterns/across/?error_category=HTTP",
    "incidents/?state=archived",
]
# Lays each page out in turn, which is far quicker than loading it, and names what sticks out.
MEASURE = """(pages) => {
  const root = document.documentElement, faults = [];
  const sticksOut = (e) => e.getBoundingClientRect().right > root.clientWidth + 1;
  for (const [path, html] of Object.entries(pages)) {
    if (!html.startsWith("<!doctype")) continue;
    document.body = new DOMParser().parseFromString(html, "text/html").body;
    for (const panel of document.querySelectorAll("[hx-get][hx-trigger*=load]")) {
      panel.innerHTML = pages[panel.getAttribute("hx-get")] ?? "";
    }
    for (const details of document.querySelectorAll("details:not(.menu)")) details.open = true;
    if (root.scrollWidth <= root.clientWidth) continue;
    const outermost = [...document.querySelectorAll("body *")]
      .filter((e) => sticksOut(e) && !sticksOut(e.parentElement))
      .map((e) => `.${e.parentElement.className} > ${e.localName}.${e.className}`);
    faults.push(`${path} at ${root.clientWidth}px: ${[...new Set(outermost)].join(", ")}`);
  }
  return faults;
}"""
SHELL = '<!doctype html><link rel="stylesheet" href="/static/css/app.css">'


def name_everything_after_the_canary(world):
    admin = world.admin
    names = dict.fromkeys(("service", "environment", "system", "severity"), CANARY)
    for number in range(1, world.live["number"] + 1):
        admin.patch(f"/api/v1/incidents/INC-{number}/", names | {"topics": [CANARY]})
    edit = {"memory_id": world.ids["memory_id"], "topics": [CANARY], "environment": CANARY}
    admin.put("/update", edit, headers={"X-Session-Id": "session-1"})
    admin.patch("/api/v1/project/", {"name": CANARY})
    admin.post("/api/v1/keys/", {"name": CANARY})
    admin.post("/api/v1/invitations/", {"email": f"{CANARY}@example.com"})
    admin.post("/api/v1/destinations/", world.destination | {"name": CANARY})
    admin.patch(world.source.api_path, {"name": CANARY})
    world.source.send(senders.alert(CANARY, CANARY, service=CANARY))
    drain("alert", "embed", "link")


def test_no_page_scrolls_sideways(world):
    name_everything_after_the_canary(world)
    browser = world.browsers[world.admin]
    live = f"/p/ours/incidents/{world.live['number']}/"
    paths = [*map(world.path, PAGES), *(f"/p/ours/{each}" for each in SEARCHES)]
    paths += [live, f"{live}precedents/"]
    # Fetched beforehand, since the ORM refuses to work while Playwright runs.
    replies = {path: browser.get(path) for path in paths}
    pages = {
        path: reply.text.replace(CANARY, LONG)
        for path, reply in replies.items()
        if reply.status_code == 200 and reply["Content-Type"].startswith("text/html")
    }
    assert len(pages) > 50

    def serve(route):
        path = urlsplit(route.request.url).path
        if path.startswith("/static/"):
            return route.fulfill(path=finders.find(path.removeprefix("/static/")))
        return route.fulfill(body=SHELL, content_type="text/html")

    faults = []
    with chromium() as running:
        tab = running.new_page()
        tab.route("**/*", serve)
        tab.goto("http://127.0.0.1/")
        for viewport in SIZES.values():
            tab.set_viewport_size(viewport)
            faults += tab.evaluate(MEASURE, pages)
    assert not faults, "\n".join(faults)
