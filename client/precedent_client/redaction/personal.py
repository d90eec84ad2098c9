"""Personal details, which are masked only where a project chooses so."""

import re
from collections.abc import Collection, Iterator

from .rules import Span, compiled, words

EMAIL, PHONE, CARD = PERSONAL = ("email_address", "phone_number", "card_number")

_LETTER = r"\w\u00c0-\u024f\u0400-\u04ff"
_ADDRESS = (
    rf"(?<![{_LETTER}.+\\-])(?P<user>[{_LETTER}](?>(?:[{_LETTER}.+-]|(?<=\b[OoDd])'){{0,63}}))@"
    rf"(?P<host>(?:[{_LETTER}-]{{1,63}}\.){{1,8}}(?P<top>[A-Za-z]{{2,24}}))(?![\w-]|\.\w)"
)
# What ends the name of a systemd unit, a file or a host that takes no mail.
_NOT_A_DOMAIN = words(
    "service socket timer target mount slice scope path device swap png jpg jpeg gif svg webp js "
    "css json yaml yml tgz gz log conf local localdomain localhost internal svc lan consul"
)
_LOGINS = words("git hg root ubuntu ec2-user centos rabbit")
_CONNECTS = (
    r"(?:\b(?:ssh|scp|sftp|rsync|mosh|autossh|ssh-copy-id)"
    r"(?>(?: -\S+(?: [^\s-]\S*)?| [^\s/.]*[/.]\S*| to| as| into)*) "
    r"|://[^\s/?#]*|(?i:message-id|in-reply-to|references)[:=] ?<)$"
)
_PHONE = r"""(?x)(?<![\w.+/-])(?<!\d[:,])(?:
    \+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,13}
  | (?<!\d\ )(?:1[ .-])?(?:\([2-9]\d\d\)\ ?[2-9]\d\d[ .-]|[2-9]\d\d([.-])[2-9]\d\d\1)\d{4}
  | (?<!\d\ )(?:0[1-9](?:[ .]\d\d){4}|\(?0[1-9]\d{0,2}\)?\ \d{3,4}\ \d{4}|0[1-9]\d{3}\ \d{6})
      (?!\ \d)
)(?![\w%/]|[.:,-]\d)"""
_LABELLED_PHONE = (
    r"(?i)(?:phone|(?<![a-z])(?:tel|telefon|mobile|cell|fax|msisdn|whatsapp))"
    r"""(?:[ _-]?(?:number|no|nr))?(?: is|\.)?["']? ?[:=]? ?["']?"""
    r"(?P<number>\+?\(?\d(?:[ ()/-]{0,2}\d){6,14})(?![\w:]|[.-]\d)"
)
_CARD = (
    r"(?<![\w.+/-])(?:\d{13,19}|(?<!\d )\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3}(?!\d))?"
    r"|\d{6}\1\d{4,5}))(?![\w]|[.-]\d|-\w)"
)
_ISSUERS = (
    r"4\d{12}(?:\d{3}){0,2}"  # Visa
    r"|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}"  # Mastercard, Mir
    r"|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}"  # American Express, Diners Club
    r"|(?:6011|64[4-9]\d|6[25]\d\d|352[89]|35[3-8]\d)\d{12,15}"  # Discover, UnionPay, JCB
)


def find_personal(text: str, kinds: Collection[str]) -> Iterator[Span]:
    if EMAIL in kinds and "@" in text:
        for found in compiled(_ADDRESS).finditer(text):
            if _takes_mail(found):
                yield Span(*found.span(), EMAIL)
    if not compiled(r"\d\d").search(text):
        return
    if PHONE in kinds:
        for found in compiled(_PHONE).finditer(text):
            if _is_phone_number(found[0]) and not _is_an_id(found):
                yield Span(*found.span(), PHONE)
        for found in compiled(_LABELLED_PHONE).finditer(text):
            if not compiled(r"\d{4}-\d\d-\d\d").match(found["number"]):
                yield Span(*found.span("number"), PHONE)
    if CARD in kinds:
        for found in compiled(_CARD).finditer(text):
            if end := _end_of_card(found):
                yield Span(found.start(), end, CARD)


def _before(found: re.Match[str], most: int) -> str:
    return found.string[max(0, found.start() - most) : found.start()].rpartition("\n")[2]


def _takes_mail(found: re.Match[str]) -> bool:
    """False for logins, prompts, repositories, packages, units and Kerberos principals."""
    user, host = found["user"], found["host"]
    if (
        found["top"].lower() in _NOT_A_DOMAIN
        or user in _LOGINS
        or (host.isupper() and user.islower())
    ):
        return False
    if compiled(r"v?\d+\.\d.*|openssh\.com|libssh\.org|.*\.gserviceaccount\.com").fullmatch(host):
        return False
    prompt = (
        r":[~/]|:[\w.-]+/|:\d{2,5}\b| [~/\w-]{1,40}\][$#]|[$#] |'s password|: Permission denied"
    )
    if compiled(prompt).match(found.string, found.end()):
        return False
    return not compiled(_CONNECTS).search(_before(found, 120))


def _is_phone_number(number: str) -> bool:
    digits = sum(map(str.isdigit, number))
    is_amount = compiled(r"\+\d+\.\d+|\+\d{1,3}(?:\.\d{1,3}){3}|\+1(?!\d{10}$)\d+|\+\d+0{6}")
    return (9 if number.startswith("+") else 10) <= digits <= 15 and not is_amount.fullmatch(number)


def _is_an_id(found: re.Match[str]) -> bool:
    named = (
        r"(?:(?i:(?<![a-z])(?:id|order|invoice|offset|trace|span|seq|inode|bytes|ts|lsn|ticket|ref))"
        r"""|[a-z]I[dD])["']? ?[:=#]? ?["']?$"""
    )
    return bool(compiled(named).search(_before(found, 20)))


def _end_of_card(found: re.Match[str]) -> int | None:
    digits = found[0].replace(" ", "").replace("-", "")
    if found[1] and len(digits) == 19 and not _is_issued(digits):  # the security code follows
        return found.end() - 4 if _is_issued(digits[:16]) else None
    if not _is_issued(digits) or _is_an_id(found):
        return None
    # One long number in ten passes the check, so the rare lengths need more than that.
    is_labelled = compiled(r"(?i)card|\bpan\b|\bcc|visa").search(_before(found, 40))
    return found.end() if found[1] or is_labelled or len(digits) in (15, 16) else None


def _is_issued(digits: str) -> bool:
    """An issuer's prefix and length, and Luhn's check digit."""
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    total = doubled + sum(map(int, digits[::-2]))
    return total % 10 == 0 and bool(compiled(_ISSUERS).fullmatch(digits))
