"""The pages that lie outside any project. allauth's sign-up and mail routes are left out."""

from allauth.account import views as allauth
from allauth.socialaccount.providers.openid_connect.views import callback
from allauth.socialaccount.views import login_cancelled
from django.urls import include, path

from accounts.projects.pages import home, new_project
from accounts.signin import pages

_account_pages = [
    path("", pages.account, name="account"),
    path("setup/<slug:token>/", pages.setup, name="setup"),
    path("join/<slug:token>/", pages.join, name="join"),
    path("reset/<slug:token>/", pages.reset, name="reset"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
    path("confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("two-factor/", include("allauth.mfa.urls")),
    path("oidc/cancelled/", login_cancelled, name="socialaccount_login_cancelled"),
    path("oidc/<slug:provider_id>/login/", pages.single_sign_on, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", callback, name="openid_connect_callback"),
]

urlpatterns = [
    path("", home, name="home"),
    path("projects/new/", new_project, name="project-new"),
    path("accounts/", include(_account_pages)),
]
