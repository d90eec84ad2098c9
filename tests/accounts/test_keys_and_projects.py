import pytest

from accounts.models import ApiKey
from tests.callers import Caller

KEYS_PAGE = "/p/shop/settings/keys/"


def test_a_key_is_shown_once_records_its_use_and_can_be_revoked(project, admin):
    made = admin.post("/api/v1/keys/", {"name": "ci", "scope": "read"})
    agent = Caller(project, made["token"])

    [own] = agent.get("/api/v1/keys/")["results"]
    assert own["last_used_at"] and own["owner"] is None
    assert made["token"] not in str(list(ApiKey.objects.values()))
    assert made["token"] not in admin.browser.get(KEYS_PAGE).text

    admin.delete(f"/api/v1/keys/{made['id']}/")
    assert "revoked" in agent.get("/api/v1/keys/", status=401)["detail"]


@pytest.mark.parametrize(
    ("role", "form", "status"),
    [
        ("engineer", {"personal": "true", "scope": "write"}, 200),
        ("engineer", {"personal": "true", "scope": "admin"}, 403),
        ("engineer", {"personal": "false", "scope": "write"}, 403),
        ("engineer", {"personal": "true", "reads_shared": "on"}, 403),
        ("engineer", {"personal": "true", "expires_at": "2001-01-01"}, 400),
        ("viewer", {"personal": "true", "scope": "read"}, 200),
        ("viewer", {"personal": "true", "scope": "write"}, 403),
    ],
)
def test_a_member_makes_keys_within_their_own_rights(project, role, form, status):
    response = Caller.person(project, role).browser.post(KEYS_PAGE, {"name": "laptop", **form})
    assert response.status_code == status
    assert ApiKey.objects.filter(name="laptop").exists() == (status == 200)


def test_a_member_cannot_revoke_anothers_key(lead, api):
    assert lead.browser.post(f"{KEYS_PAGE}{api.actor.key.id}/revoke/").status_code == 404


def test_an_expiry_date_is_read_in_the_readers_zone(admin):
    browser = admin.browser
    browser.cookies["zone"] = "Asia/Tokyo"
    browser.post(KEYS_PAGE, {"name": "trip", "expires_at": "2099-05-02"})
    assert ApiKey.objects.get(name="trip").expires_at.isoformat() == "2099-05-01T15:00:00+00:00"


def test_project_settings_can_be_set_and_cleared(admin):
    change = {"repository_url": "https://git.example.com/shop.git", "shares_patterns": True}
    assert admin.patch("/api/v1/project/", change)["repository_url"].endswith(".com/shop")

    admin.browser.post("/p/shop/settings/", {"name": "Store", "repository_url": ""})

    now = admin.get("/api/v1/project/")
    assert (now["name"], now["slug"]) == ("Store", "shop")
    assert (now["repository_url"], now["shares_patterns"]) == ("", False)


@pytest.mark.parametrize("url", ["javascript:alert(1)", "https://me@example.com/x", "http://["])
def test_a_repository_must_be_a_plain_web_address(admin, url):
    reply = admin.patch("/api/v1/project/", {"repository_url": url}, status=400)
    assert reply["detail"].startswith("repository_url")


def test_an_admin_adds_projects_to_their_own_organisation_only(admin, outsider):
    admin.post("/api/v1/projects/", {"name": "x", "organisation": "Elsewhere"}, status=403)
    admin.post("/api/v1/projects/", {"name": "OTHER", "organisation": "Acme"}, status=409)
    admin.patch("/api/v1/project/", {"organisation_name": "Mine"}, status=403)

    slug = admin.post("/api/v1/projects/", {"name": "Data", "organisation": "acme"})["slug"]

    switcher = admin.browser.get("/p/shop/settings/").text
    assert f'href="/p/{slug}/"' in switcher and 'href="/p/other/"' not in switcher
