"""Wording that marks advice, and that shows a transcript to be about debugging.

No cause, fix or symptom is filed on the strength of these: the server's reader finds those.
"""

import re
from functools import cache

_NOT = r"(?: not|n't| never)"
_CHANGED = (
    r"added|bumped|changed|cleared|configured|converted|corrected|decreased|deleted|disabled"
    r"|doubled|downgraded|dropped|enabled|flushed|increased|installed|killed|lowered|moved|patched"
    r"|pinned|pointed|purged|raised|rebuilt|recreated|redeployed|reduced|regenerated|reinstalled"
    r"|removed|renewed|replaced|reset|restarted|restored|reverted|rewrote|rolled back|rotated"
    r"|scaled|set|swapped|switched|turned o(?:n|ff)|updated|upgraded|wrapped|made|fixed"
    r"|put|gave|ended|terminated|split|enlarged|extended|guarded|unpinned|re-?ran|re-?indexed"
)

# The first that matches decides, so a denial comes before what it denies.
_PLAIN = {
    "warning_sign": r"\b(?:if (?:you|we|anyone) (?:ever )?(?:see|get|notice|hit)|warning sign"
    r"|if (?:this|it|that) (?:ever )?(?:happens again|comes back|recurs)|next time\b.{0,60}\b"
    r"(?:check|look)|watch (?:out )?for|early (?:sign|warning)|tell-?tale|keep an eye on)",
    "gotcha": r"\b(?:gotcha|beware|be careful|be aware|watch out|note to self|heads[ -]up|caveat"
    r"|pitfall|lessons? learn|keep in mind|for future reference|remember (?:that|to)|don't forget"
    r"|silently (?:ignor|drop|truncat|fail|skip|overwrit|fall))|^til\b",
    "ruled_out": rf"\brul(?:ed?|es|ing) (?:\w+ ){{0,4}}out\b|\bred herring|\bdead end|\bno luck"
    rf"|\b(?:did|does|has){_NOT} (?:help|fix|solve|change anything|make (?:a|any) difference)"
    rf"|\bmade no difference|\bhad no effect|\b(?:is|was|are|were){_NOT} (?:the (?:root )?(?:cause"
    r"|problem|issue|culprit)|to blame|at fault)|\btried\b.{0,120}\b(?:still|same|didn't"
    r"|did not)\b",
    "hypothesis": r"\b(?:(?:i|we) (?:\w+ )?suspect|(?:my|our) (?:\w+ )?(?:guess|hunch|theory|bet"
    r"|suspicion)|hypothesis|(?:might|may|could|probably|likely|possibly) (?:be )?(?:caused by"
    r"|due to|the cause|the culprit))",
    "root_cause": r"\broot[ -]cause(?:\W{0,3}:| (?:\w+ ){0,5}(?:is|was|turned)\b)|^\W*cause\W*:"
    r"|\b(?:caused by|culprit|traced (?:\w+ ){0,3}to|stems? from|(?:comes?|came|boils?) down to"
    r"|the (?:real |actual |underlying )?(?:cause|bug) (?:here )?(?:is|was))\b",
    "fix": r"^\W*(?:fix|solution|workaround)\W*:|\b(?:(?:fix|solution|workaround|remedy) (?:here "
    r"|for \w+ )?(?:is|was)|(?:fixed|resolved|solved|mitigated|worked around) (?:\w+ ){0,3}(?:by"
    r"|with)|(?:fixe[sd]|resolve[sd]|solve[sd]|sorted|cured) (?:it|this|that|things|the \w+)"
    r"|did the trick|(?:went|go) away)\b",
    "decision": r"\b(?:we(?:'ve| have)? (?:decided|agreed|chose|settled on|opted|standardi[sz]ed)"
    r"|the decision (?:is|was)|from now on|going forward)\b",
    "constraint": r"^(?:never|always|do not|don't)\b(?! (?:mind|worry|know|think))"
    r"|\b(?:must (?:not|never|always|be \w+ed|run|stay|use|have a)|(?:limit(?= is)"
    r"|limited|capped|quota(?= is)) "
    r"(?:is|to|at|of) \d|only (?:supports|accepts|allows|works (?:with|on|if|when))"
    r"|(?:cannot|can't) (?:exceed|be (?:larger|longer|more)))",
}

# These say as much only once a problem is on the table.
_WHILE_DEBUGGING = {
    "ruled_out": rf"\b(?:it|this|that)(?:'s not| (?:is|was){_NOT}) (?:that\b|(?:an?"
    r"|the) )|^not the "
    r"|\b(?:checked|looked at|verified)\b.{0,80}\b(?:fine|healthy|normal|ok|clean|nothing)\b"
    r"|\b(?:looks?|are|is) (?:all )?(?:fine|healthy|normal)\b.{0,40}\bso\b",
    "hypothesis": r"^(?:maybe|perhaps|could (?:it |this )?be)\b|\b(?:(?:might|may|could) be"
    r"|i (?:think|wonder|bet)|probably|seems like|smells like)\b",
    "root_cause": r"\b(?:because|due to|turn(?:s|ed) out|found (?:it|the)|(?:that|this"
    r"|which) (?:explains|is why|causes|caused|means)|that's why|causing|as a result of"
    r"|the (?:real |actual |underlying )?(?:problem|issue|reason) (?:here )?(?:is|was))\b",
    "fix": rf"(?:^|\b(?:i|we)(?:'ve| have)? (?:just |also |then )?)(?:{_CHANGED})\b"
    r"|^after \w+ing\b|^with .{3,80} (?:now|instead of)\b|\bto fix (?:it|this|that)\b",
    "next_step": r"\b(?:next step|we (?:still )?need to|as a follow-up|tomorrow (?:i|we))\b",
}

_TROUBLE = (
    r"\b(?:fail(?:s|ed|ing|ures?)?|error(?:s|ing|ed)?|exceptions?|crash\w*|panic\w*|segfault\w*"
    r"|tim(?:es|ed|ing) out|timeouts|hang(?:s|ing)?|hung|stuck|freez(?:es|ing)|slow(?:er|ly|ness)?"
    r"|broke|broken|breaks|flak(?:y|ing)|flapping|outage|unreachable|unavailable|unresponsive"
    r"|oom\w*|out of (?:memory|disk|space)|no space left|leak(?:s|ing)|deadlock\w*|spik(?:e[sd]?"
    r"|ing)|pegged|refused|denied|reject(?:s|ed|ing)|dropp(?:ed|ing)|incorrect\w*|off by"
    r"|unexpected\w*|no longer|regress\w+|corrupt\w*|evicted|throttled|exhausted|dies|dying"
    r"|blows? up|falls? over|(?:is|are|went|was) (?:down|red)|keeps? \w+ing|stopped \w+ing"
    r"|not (?:work|respond|load|start)ing|(?:can't|cannot|won't|unable to|doesn't) (?:connect"
    r"|start|log ?in|load|reach|find|build|boot|work|resolve|open|read|write|reproduce)|wrong \w+"
    r"|missing from|(?:customers|users) (?:\w+ ){0,3}(?:report|complain)\w*|never (?:finish|return"
    r"|complet)\w+|intermittent\w*|sporadic\w*|no such file|(?:lag|latency|backlog|memory|queue"
    r"|count|usage) (?:is |keeps )?(?:grow|climb|ris)\w+|takes? (?:\w+ )?\d+ ?(?:s|sec\w*|min\w*)"
    r"|[45](?:0\d|1\d|2\d|xx)s?(?! ?(?:ms|[kmg]b|px|%|lines)))\b|(?-i:[a-z](?:Error|Exception)\b"
    r"|\bE(?:CONN|NO|ACCES|PIPE|TIMED|MFILE|ADDR)[A-Z]*\b|BackOff)"
)
_NO_TROUBLE = (
    r"\b(?:no|zero|without|not any|never) (?:more |new |further )?\w+|error[ -](?:handling"
    r"|messages?|pages?)|\b(?:if|when(?:ever)?|in case) (?:it|the \w+) fails"
)
_KEPT_NEGATIONS = r"no (?:space|such|route|healthy)"
_REQUEST = (
    r"^(?:(?:ok(?:ay)?|now|so|sure|first|next),? )?(?:please |let me\b|let's\b|i'll\b|i will\b"
    r"|i'm going to\b|(?:can|could|would) you (?:explain|write|add|tell)|(?:add|write|create|draft"
    r"|implement|explain|translate|summari[sz]e|rename|show|describe|generate|make) )"
)
_WISH = (
    r"\b(?:needs? (?:an?|to|some)|(?:i|we)(?: want|'d like| would like)|(?:can|could"
    r"|should) (?:you|we|i)|would be (?:nice|good|great)|please|let's|thanks?|why do (?:people|we"
    r"|you))\b|(?:^|[,.;] |\band )(?:add|make|move|change|update|upgrade|bump|remove|rename"
    r"|refactor|use|write|create|put|give|set|run|commit|push|review|convert|replace|delete"
    r"|install) "
)
_CALL_FOR_HELP = r"\b(?:you|please) (?:take a )?(?:look|check|help|investigate|debug|fix|find out)"
_TECHNICAL = (
    r"`|\w[_/=]\w|\w\.[a-z]{2,}\b|(?-i:[a-z][A-Z]|\b[A-Z]{2,}[a-z]?\b(?<!OK)(?<!LOL))"
    r"|\b[45]\d\ds?\b|\b(?:api|app|alert|auth\w*|backup|branch|broker|bucket|bug|build|cache"
    r"|cert\w*|client|cluster|code|commit|config\w*|connection|consumer|container|cpu|cron"
    r"|database|db|dependenc\w+|deploy\w*|disk|dns|docker|endpoint|exception|file|flag|function"
    r"|gateway|git|header|heap|host|image|index|job|kafka|kernel|kubernetes|latency|library"
    r"|lock\w*|log|login|memory|migration|module|network|nginx|node|package|page|pipeline|pod|pool"
    r"|port|postgres\w*|process|prod\w*|proxy|quer(?:y|ie)|queue|redis|release|replica|request"
    r"|retr(?:y|ie)|rollback|schema|script|server|service|socket|staging|table|test|thread|timeout"
    r"|token|upgrade|version|webhook|worker|workflow|packet|user|customer|invoice|order|email"
    r"|button|report|dashboard|data|record|row)s?\b"
)
_RECOVERY = (
    r"\b(?:(?:works?|working|pass(?:es|ing)?|green|stable|succeeds|healthy|fine) (?:now|again)"
    r"|now (?:works|pass\w*|succeeds|returns)|(?:is|are) (?:back|green|stable|gone|fixed|resolved)"
    r"|back to normal|(?:and|then) the \w+ (?:stopped|disappeared|cleared)|that (?:worked|did it"
    r"|fixed it)|went through|recovered|all (?:\d+ )?tests pass|(?:no|zero) (?:more )?\w+ (?:since"
    r"|overnight|for \w+ (?:min|hour|day|week)\w*)|(?:completed|finished|started|ran"
    r"|runs) (?:normally|cleanly|successfully|fine))\b|^(?:resolved|fixed|solved)\W*$"
)
_RELAPSE = (
    r"\bstill (?:fail|broken|crash|see|get|happen|the same|hang|slow|time|red|not|error)"
    r"|\bsame (?:error|failure|problem|result)|\b(?:that|it|this) (?:did(?: not|n't) (?:help|work"
    r"|fix)|made no difference|had no effect)|\bno luck"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _says(pattern: str, sentence: str) -> bool:
    return bool(_compiled(pattern).search(sentence[:1000].replace("’", "'")))


def kind_of_sentence(sentence: str, *, debugging: bool = False) -> str | None:
    """The kind of fact that a sentence states. `debugging`: a problem was reported before it."""
    if is_request(sentence):
        return None
    tables = (_PLAIN, _WHILE_DEBUGGING) if debugging else (_PLAIN,)
    kinds = (kind for table in tables for kind, cue in table.items() if _says(cue, sentence))
    kind = next(kinds, None)
    if _says(r"\?$|^(?:why|who|how) (?:do|does|is|are|did)\b", sentence) and kind != "hypothesis":
        kind = None
    return kind or ("symptom" if tells_of_trouble(sentence) else None)


def tells_of_trouble(sentence: str) -> bool:
    if _says(r"^(?:what(?:'s| is| are| does)|how (?:do|should|can)|which|should)\b", sentence):
        return False
    affirmed = _compiled(rf"(?!{_KEPT_NEGATIONS})(?:{_NO_TROUBLE})").sub("", sentence[:1000])
    return _says(_TROUBLE, affirmed)


def is_request(sentence: str) -> bool:
    """Whether a sentence asks for work or announces it, and so reports nothing."""
    return _says(_REQUEST, sentence)


def is_wish(text: str) -> bool:
    """Whether a message wants something built or explained, rather than reporting what is amiss."""
    return _says(_WISH, text) and not _says(_CALL_FOR_HELP, text)


def is_technical(text: str) -> bool:
    return _says(_TECHNICAL, text)


def points_back_at_cause(sentence: str) -> bool:
    """Whether a sentence says that the one before it told the cause."""
    return _says(r"^(?:that|this|there)(?:'s| is| was) (?:the|your|our) \w+\W*$", sentence)


def tells_of_recovery(sentence: str) -> bool:
    return _says(_RECOVERY, sentence) and not tells_of_relapse(sentence)


def tells_of_relapse(sentence: str) -> bool:
    return _says(_RELAPSE, sentence)
