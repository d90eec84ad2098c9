"""The pages that lie outside any project. allauth's sign-up and mail routes are left out."""

from allauth.account import views as allauth
from django.contrib.auth.decorators import login_required
from django.shortcuts import render
from django.urls import path

urlpatterns = [
    path("", login_required(lambda request: render(request, "base.html")), name="home"),
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/confirm/", allauth.reauthenticate, name="account_reauthenticate"),
]
