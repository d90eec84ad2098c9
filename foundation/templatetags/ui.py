"""The shared components that docs/interface.md describes."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

from django import template
from django.forms.utils import flatatt
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from foundation.days import bare_day
from foundation.edits import WAS
from foundation.pages import filter_zone, reader_zone

register = template.Library()

_WORDS_BY_TONE = {
    "good": "fix current resolved verified worked helpful used success ok done completed active "
    "apply_known_fix",
    "warn": "warning_sign gotcha warning paused expired stale snoozed high duplicate pending "
    "review_suggestions",
    "bad": "failed error deleted disputed contradiction critical wrong revoked firing unresolved",
    "info": "symptom hypothesis next_step info open in_progress investigating running draft "
    "runbook",
    "accent": "root_cause decision constraint admin lead",
}
TONES = {word: tone for tone, words in _WORDS_BY_TONE.items() for word in words.split()}
_FIELD_NAMES = {
    "occurred_at": "Started",
    "ended_at": "Ended",
    "expires_at": "Expires",
    "source_url": "Source",
    "assignee": "With",
    "repository_url": "Repository URL",
    "opens_investigation": "Opens an investigation",
}


@register.filter
def tone(value: object) -> str:
    return TONES.get(str(value).lower(), "neutral")


@register.filter
def label(value: object) -> str:
    """`root_cause` as "Root cause"."""
    words = str(value).replace("_", " ")
    return words[:1].upper() + words[1:]


@register.filter
def field_name(name: str) -> str:
    """A field as the forms label it."""
    return _FIELD_NAMES.get(name) or label(name)


@register.filter
def pairs(stored: dict[str, Any]) -> list[tuple[str, Any]]:
    """For users' dictionaries: in a template, `.items` would find a key of that name first."""
    return list(stored.items())


@register.filter
def plain(value: object) -> str:
    """A stored JSON value without its brackets and quotes."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {plain(item)}" for name, item in value.items())
    return ", ".join(map(plain, value)) if isinstance(value, list) else str(value)


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.simple_tag
def badge(value: object, text: str = "", colour: str = "") -> SafeString:
    return format_html(
        '<span class="badge {}">{}</span>', colour or tone(value), text or label(value)
    )


@register.simple_tag
def when(moment: date | None, style: str = "ago") -> str:
    """A time that the browser rewrites in the reader's zone. Midnight UTC stands for a bare day."""
    if not moment:
        return ""
    if isinstance(moment, datetime):
        moment = bare_day(moment) or moment.astimezone(UTC)
    text = f"{moment:%Y-%m-%d %H:%M} UTC" if isinstance(moment, datetime) else moment.isoformat()
    return format_html(
        '<time datetime="{}" data-format="{}">{}</time>', moment.isoformat(), style, text
    )


@register.inclusion_tag("components/filter_zone.html", takes_context=True)
def zone_of_filters(context: template.Context) -> dict[str, Any]:
    """Goes after a form's date filters, and keeps their zone in the address."""
    own = reader_zone(context["request"])
    zone = filter_zone(context["request"]) or own
    return {"zone": str(zone), "is_foreign": str(zone) != str(own)}


@register.simple_tag(takes_context=True)
def project_url(context: template.Context, name: str, *args: object) -> str:
    """The address of a page in the current project."""
    return reverse(name, args=[context["request"].actor.project.slug, *args])


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.Context,
    name: str,
    text: str,
    symbol: str = "",
    key: str = "",
    nested: bool = False,
    waiting: int = 0,
) -> SafeString:
    """A link in the sidebar or, without a symbol, in tabs."""
    url, path = project_url(context, name), context["request"].path
    # Every page lies beneath the project's home page.
    has_subpages = nested or (bool(symbol) and name != "recall")
    attributes = {
        "class": "nav-link" if symbol else None,
        "aria-current": "page" if path == url or (has_subpages and path.startswith(url)) else None,
        "data-key": key or None,
        "data-key-label": text if waiting else None,
    }
    count = '<span class="badge info push">{} for you</span>'
    inside = [symbol and icon(symbol), text, format_html(count, waiting) if waiting else ""]
    return format_html('<a href="{}"{}>{}{}{}</a>', url, flatatt(attributes), *inside)


@register.simple_block_tag
def notice(content: str, colour: str = "info") -> SafeString:
    symbol = {"good": "check", "warn": "warning", "bad": "warning"}.get(colour, "info")
    role = flatatt({"role": "alert" if colour == "bad" else None})
    return format_html(
        '<div class="notice {}"{}>{}<div>{}</div></div>', colour, role, icon(symbol), content
    )


@register.simple_block_tag
def empty_state(content: str, title: str, symbol: str = "search") -> SafeString:
    return format_html('<div class="empty">{}<h2>{}</h2>{}</div>', icon(symbol), title, content)


@register.inclusion_tag("components/stat.html")
def stat(
    label: str, value: object, hint: str = "", tone: str = "", href: str = ""
) -> dict[str, object]:
    return {"label": label, "value": value, "hint": hint, "tone": tone, "href": href}


@register.inclusion_tag("components/field.html")
def field(
    name: str,
    text: str,
    value: object = "",
    *,
    type: str = "text",
    options: Iterable[Any] | None = None,
    blank: str | None = None,
    help: str = "",
    error: str = "",
    **attributes: object,
) -> dict[str, object]:
    """A labelled control. Other arguments become its attributes, `data_key` as `data-key`."""
    control_id = attributes.pop("id", f"field-{name}")
    attributes = {key.replace("_", "-"): given for key, given in attributes.items()} | {
        "id": control_id,
        "name": name,
        "aria-invalid": "true" if error else None,
        "aria-describedby": f"{control_id}-note" if error or help else None,
    }
    return {
        "id": control_id,
        "label": text,
        "value": ", ".join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value),
        "type": type,
        "options": None if options is None else [_option(option) for option in options],
        "blank": blank,
        "help": help,
        "error": error,
        "attributes": flatatt(attributes),
    }


@register.simple_tag
def was(values: dict[str, Any] | None = None, /, **named: Any) -> SafeString:
    """What a form's fields are shown with, by which the server tells who changed what."""
    shown = ((WAS + name, plain(value or "")) for name, value in ((values or {}) | named).items())
    return format_html_join("", '<input type="hidden" name="{}" value="{}">', shown)


def _option(option: Any) -> tuple[str, str]:
    key, text = option if isinstance(option, tuple | list) else (option, label(option))
    return str(key), text


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: template.Context, count: int, offset: int, limit: int) -> dict[str, object]:
    return {
        "request": context["request"],
        "count": count,
        "first": min(offset + 1, count),
        "last": min(offset + limit, count),
        "previous": max(offset - limit, 0) if offset else None,
        "next": offset + limit if offset + limit < count else None,
    }
