"""Commits, pull requests, tickets and URLs named in prose, and where they lead."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

ReferenceType = Literal["commit", "pr", "ticket", "url"]

MOST_REFERENCES = 50

_SHA = r"[0-9a-f]{7,40}(?![\w-]|\.\w)"
_REFERENCE = re.compile(
    rf"""(?x)
    (?P<url>https?://[^\s<>"'`\]|]{{1,2000}})
  | (?i:\b(?:commits?|sha|rev(?:ision)?|revert(?:ed|ing|s)?(?:\ of)?|cherry-pick(?:ed)?
        |(?:fixed|introduced|reverted|landed|merged|shipped)\ (?:in|by|as)|bisected\ to)
    ):?\ `?(?P<commit>{_SHA})(?P<more>(?:`?(?:,|\ and|,\ and)\ `?{_SHA}){{0,10}})
  | (?:\(|\b(?:in|see)\ )`?(?P<short>(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{{7}})(?![\w-]|\.\w)
  | (?:\b(?:PR|MR|(?i:pull[ -]request|merge[ -]request))s?[ :-]{{0,2}}[\#!]?
      |\b(?i:pr|mr|pull)\ ?[\#!]|\bpr\ )
    (?P<pr>\d{{1,7}})\b(?P<others>(?:(?:,|\ and|,\ and)\ \#\d{{1,7}}\b){{0,10}})
  | (?i:\b(?:issue|ticket|bug|closes|fixes|resolves))\ (?P<issue>\#\d{{1,7}})\b
  | (?<![\w/.-])(?P<foreign>[\w.-]{{1,60}}/[\w.-]{{1,60}}\#\d{{1,7}})\b
  | (?:\(|\b(?:in|by|see|via)\ )\#(?P<bare>[1-9]\d{{1,5}})\b
  | (?<![\w/-])(?P<ticket>(?P<key>[A-Z][A-Z0-9]{{1,9}})-[1-9]\d{{0,6}})(?![\w-]|\.\d)
    """
)
# Standards, algorithms and error codes are written like tickets. INC-7 is one of our own incidents.
_NOT_A_TICKET = re.compile(
    "INC|UTF|SHA|AES|RSA|ISO|RFC|CVE|CWE|TLS|SSL|HTTP|GPT|MD|CRC|UTC|GMT|ORA|PEP|IEEE|ECMA|SEV"
    "|COVID|TOP|BASE|X86|ARM|US|EU|AZ|IPV|PKCS|FIPS|SOC|PCI|ERR|TNS|JDK|JEP|WIN|CP|GPL|BSD"
)


@dataclass(frozen=True)
class Reference:
    type: ReferenceType
    value: str


def find_references(text: str) -> list[Reference]:
    """In order of appearance, each once. A hash needs a word such as "commit" before it;
    one of Git's usual seven characters may also stand in brackets, or after "in" or "see".
    """
    found: dict[Reference, None] = {}
    for match in _REFERENCE.finditer(text):
        found.update(dict.fromkeys(_read(match)))
        if len(found) >= MOST_REFERENCES:
            break
    return list(found)[:MOST_REFERENCES]


def link_for(reference: Reference, repository_url: str = "") -> str | None:
    """The web address of a reference, if it has one. It is always http or https."""
    value = reference.value
    if value.startswith(("http://", "https://")):
        return value
    repository = _web_address(repository_url)
    if not repository:
        return None
    host = urlsplit(repository).netloc
    if "gitlab" in host:
        commit, pull, issue = "-/commit", "-/merge_requests", "-/issues"
    elif "bitbucket" in host:
        commit, pull, issue = "commits", "pull-requests", "issues"
    else:
        commit, pull, issue = "commit", "pull", "issues"
    if reference.type == "commit" and re.fullmatch(r"[0-9a-fA-F]{7,64}", value):
        return f"{repository}/{commit}/{value}"
    numbered = re.fullmatch(r"(?:([\w.-]+/[\w.-]+)#|[#!]?)([0-9]+)", value)
    if not numbered or reference.type not in ("pr", "ticket"):
        return None
    if numbered[1]:
        repository = f"{urlsplit(repository).scheme}://{host}/{numbered[1]}"
    return f"{repository}/{pull if reference.type == 'pr' else issue}/{numbered[2]}"


def _read(match: re.Match[str]) -> list[Reference]:
    if match["url"]:
        return [_read_url(match["url"])]
    if match["commit"]:
        hashes = re.findall(r"[0-9a-f]{7,40}", f"{match['commit']} {match['more']}")
        is_named = match[0].lower().startswith("commit")
        return [Reference("commit", h) for h in hashes if is_named or not h.isdigit()]
    if match["short"]:
        return [Reference("commit", match["short"])]
    if match["pr"]:
        numbers = re.findall(r"\d+", f"{match['pr']} {match['others']}")
        return [Reference("pr", number) for number in numbers]
    if value := match["bare"] or match["foreign"]:
        return [Reference("pr", value)]
    if _NOT_A_TICKET.fullmatch(match["key"] or ""):
        return []
    return [Reference("ticket", match["issue"] or match["ticket"])]


def _read_url(url: str) -> Reference:
    url = url.rstrip(".,;:!?*_")
    if url.count(")") > url.count("("):
        url = url[: url.rindex(")")].rstrip(").,")
    kinds: dict[ReferenceType, str] = {
        "commit": r"/commits?/[0-9a-f]{7,40}\b",
        "pr": r"/(?:pulls?|merge_requests|pull-requests)/\d+",
        "ticket": r"/issues/\d+|/(?:browse|issue)/[A-Z][A-Z0-9]+-\d+",
    }
    return Reference(
        next((kind for kind, path in kinds.items() if re.search(path, url)), "url"), url
    )


def _web_address(repository_url: str) -> str | None:
    """Takes the clone address too: git@host:team/app.git."""
    address = repository_url.strip().rstrip("/").removesuffix(".git")
    if clone := re.fullmatch(r"(?:ssh://)?git@([\w.-]+)(?::\d+/|[:/])(\S+)", address):
        return f"https://{clone[1]}/{clone[2]}"
    return address if re.fullmatch(r"https?://[\w.:-]+/\S+", address) else None
