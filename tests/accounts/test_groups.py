from urllib.parse import urlsplit

import pytest
from django.test import Client

from accounts.models import Membership
from accounts.tokens import mint_key
from tests.accounts.signing_in import (
    code,
    logged,
    through_provider,
    turn_two_factor_on,
    with_password,
)
from tests.callers import Caller

API, NOOR = "/api/v1/group-mappings/", "noor@example.com"


def noor():
    return Membership.objects.filter(user__email=NOOR, project__slug="shop").first()


def role():
    return noor() and noor().role


@pytest.fixture
def mapped(admin):
    roles = {"eng": "engineer", "leads": "lead", "root": "admin"}
    made = [admin.post(API, {"group": group, "role": role}) for group, role in roles.items()]
    return {each["group"]: f"{API}{each['id']}/" for each in made}


@pytest.fixture
def sign_in(provider, mapped):
    def sign_in(*groups, **claims):
        provider.claims = {"sub": "42", "email": NOOR} | (claims or {"groups": list(groups)})
        client = Client()
        assert through_provider(client).status_code == 302
        return client

    return sign_in


def test_a_membership_follows_the_groups(sign_in, admin, outsider):
    assert sign_in("eng", "leads", "ROOT", "unmapped").get("/p/shop/").status_code == 200
    assert role() == "lead" and noor().user.memberships.count() == 1
    key = Caller(admin.project, mint_key(admin.project, "own", owner=noor().user)[1])
    sign_in("eng")
    assert admin.get("/api/v1/members/")["results"][1]["groups"] == ["eng"]

    assert sign_in().get("/p/shop/").status_code == 404

    sign_in("eng")
    key.get("/list", status=401)
    assert logged(admin, event="member added,role changed,member removed,signed in")[:5] == [
        ("member added", f"{NOOR}, as lead, by their groups"),
        ("signed in", "With single sign-on"),
        ("role changed", f"{NOOR}, from lead to engineer, by their groups"),
        ("signed in", "With single sign-on"),
        ("member removed", f"{NOOR}, who was engineer, by their groups"),
    ]


@pytest.mark.parametrize("given_by", ["invitation", "role change"])
def test_what_a_person_gave_is_only_ever_raised(sign_in, admin, given_by):
    link = admin.post("/api/v1/invitations/", {"email": NOOR, "role": "lead"})["url"]
    browser = sign_in("eng")
    if given_by == "invitation":
        browser.post(urlsplit(link).path)
    else:
        admin.patch(f"/api/v1/members/{noor().pk}/", {"role": "lead"})

    for groups, expected in ((["eng"], "lead"), (["root"], "admin"), ([], "lead")):
        sign_in(*groups)
        assert role() == expected


def test_members_follow_a_changed_or_deleted_mapping_at_once(sign_in, mapped, admin):
    sign_in("eng", "leads", "later")
    admin.post(API, {"group": "later", "role": "admin"})
    admin.delete(mapped["leads"])
    assert role() == "engineer"
    admin.patch(mapped["eng"], {"role": "viewer"})
    assert role() == "viewer"
    admin.delete(mapped["eng"])
    assert role() is None


def test_the_last_admin_stays_until_there_is_another(sign_in, mapped, admin):
    agent = Caller.agent(admin.project, "admin")
    sign_in("root")
    admin.user.memberships.all().delete()

    sign_in("eng")
    assert role() == "admin"
    sign_in("root")
    agent.delete(mapped["root"])
    assert role() == "admin" and len(logged(agent, event="last admin kept")) == 2

    Caller.person(admin.project, "admin")
    sign_in("root")
    assert role() is None


@pytest.mark.parametrize("claims", [{"name": "Noor"}, {"groups": None}, {"groups": {"eng": 1}}])
def test_a_missing_claim_is_not_an_empty_one(sign_in, admin, settings, claims):
    sign_in("eng")
    sign_in(**claims)
    assert role() == "engineer" and logged(admin, event="groups missing")

    settings.OIDC_MISSING_GROUPS = "remove"
    sign_in(**claims)
    assert role() is None


@pytest.mark.parametrize(
    ("name", "in_token"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["leads"]}}),
        ("https://example.com/groups", {"https://example.com/groups": "leads"}),
    ],
)
def test_the_claim_can_be_another_and_only_in_the_token(
    sign_in, provider, settings, name, in_token
):
    settings.OIDC_GROUPS_CLAIM, provider.id_token_overrides = name, in_token
    sign_in("root")
    assert role() == "lead"


def test_groups_count_only_once_the_sign_in_is_whole(sign_in, admin):
    secret, _ = turn_two_factor_on(sign_in("eng"))
    halfway = sign_in("root")
    assert role() == "engineer"
    halfway.post("/accounts/two-factor/authenticate/", {"code": code(secret, 1)})
    assert role() == "admin"


def test_a_password_brings_back_no_earlier_groups(sign_in, admin):
    sign_in("eng")
    user = noor().user
    admin.delete(f"/api/v1/members/{noor().pk}/")
    assert with_password(user).get("/p/shop/").status_code == 404


def test_mapping_a_group_is_no_way_to_take_over_its_accounts(sign_in, admin, outsider):
    outsider.post(API, {"group": "finance"})
    sign_in("eng")
    admin.post(f"/api/v1/members/{noor().pk}/reset-link/", status=403)


def test_a_groups_name(mapped, admin):
    admin.patch("/api/v1/project/", {"masks": ["email_address"]})
    assert admin.post(API, {"group": "sre@example.com"})["group"] == "sre@example.com"
    assert admin.post(API, {"group": "eng"}, status=409)["field"] == "group"
    assert admin.post(API, {"group": "a\nb"}, status=400)["field"] == "group"
