"""Makes accounts. An account's user name is its e-mail address, in lower case."""

from typing import Annotated

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from pydantic import AfterValidator, StringConstraints

from accounts.log.entries import person, record
from accounts.log.events import Event
from foundation.errors import Conflict
from foundation.locks import lock_until_commit
from foundation.schema import Input


def _valid_email(address: str) -> str:
    try:
        validate_email(address)
    except ValidationError:
        raise ValueError("is not an e-mail address") from None
    return address


def _strong(password: str) -> str:
    try:
        validate_password(password)
    except ValidationError as error:
        raise ValueError(" ".join(error.messages)) from None
    return password


# Django's user name and first name columns hold 150 characters.
_COLUMN = StringConstraints(strip_whitespace=True, min_length=1, max_length=150)
Email = Annotated[str, _COLUMN, AfterValidator(str.lower), AfterValidator(_valid_email)]


class Profile(Input):
    name: Annotated[str, _COLUMN]


class NewPassword(Input):
    UNREDACTED = ("password",)

    password: Annotated[str, StringConstraints(max_length=1000), AfterValidator(_strong)]


class NewAccount(Profile, NewPassword):
    email: Email


def user_with_email(email: str) -> User | None:
    return User.objects.filter(email__iexact=email.strip()).first()


def create_user(account: NewAccount, *, is_superuser: bool = False) -> User:
    """Call this inside a transaction."""
    lock_until_commit("users")
    if user_with_email(account.email):
        raise Conflict("an account with this address exists already", field="email")
    return User.objects.create_user(
        account.email,
        account.email,
        account.password,
        first_name=account.name,
        is_superuser=is_superuser,
    )


@transaction.atomic
def rename_user(user: User, profile: Profile) -> None:
    record(person(user), Event.ACCOUNT_RENAMED, f"To “{profile.name}”")
    user.first_name, user.last_name = profile.name, ""
    user.save(update_fields=["first_name", "last_name"])
