"""Which labels and headings announce which kind of fact."""

import re

from .languages import PLACEHOLDERS, headings_for, labels_for

TITLE = "title"  # "Title: X" names the incident
PROBLEM = "problem"  # "Bug: X" names it, and is its symptom if there is no other

_CAUSE = r"(?:root[ -]?)?causes?"
_FIX = r"(?:fix(?:es)?|solutions?|resolutions?|mitigations?|remediations?|work-?arounds?)"

# Labels may stand in the middle of a line, so these words rarely precede a colon otherwise.
_ENGLISH_LABELS: dict[str, str] = {
    TITLE: r"title",
    PROBLEM: r"bug|incident|issue|problem",
    "symptom": r"symptoms?(?: seen| observed)?|(?:customer |user )?impact|observed|observations?",
    "ruled_out": r"(?:what (?:we|was) |things |also )?ruled[ _-]?out|dead[ -]ends?|red herrings?"
    r"|eliminated|not the (?:cause|problem)|(?:what )?did(?: not|n['’]?t) (?:work|help)"
    r"|failed (?:fix(?:es)?|attempts?)|tried without success",
    "hypothesis": r"(?:current |working |leading )?(?:hypothes[ie]s|theory|suspicions?)|suspects?"
    rf"|(?:suspected|possible|likely|probable|potential) {_CAUSE}|best guess|hunch",
    "next_step": r"next(?: steps?|_step| actions?)?|to-?dos?|follow[ -]?ups?|action items?"
    rf"|prevention|(?:proposed|possible|planned|suggested) {_FIX}",
    "root_cause": rf"(?:the |actual |real |underlying |confirmed )?{_CAUSE}|root_cause|rca"
    r"|diagnosis|culprit",
    "fix": r"(?:the |temporary |temp |permanent |final |actual |immediate |quick |hot|long[ -]term "
    rf"|short[ -]term )?{_FIX}(?: applied)?|(?:fixed|resolved|solved) (?:by|with)|what worked",
    "warning_sign": r"(?:future |early )?warning[ _]signs?|(?:future|early) warnings?"
    r"|watch (?:out )?for|next time|if (?:this|it) happens again|red flags?",
    "gotcha": r"gotchas?|pitfalls?|caveats?|beware|lessons?(?: learn(?:ed|t))?|takeaways?|til",
    "constraint": r"constraints?|invariants?",
    "decision": r"(?:design )?decisions?|decided",
}
LABELS = {kind: f"{words}|{labels_for(kind)}" for kind, words in _ENGLISH_LABELS.items()}

# A heading stands alone on its line, so it can be read more freely.
_HEADINGS: dict[str, str] = {
    "symptom": r"what happened|what (?:we|users|customers) (?:saw|observed)|detection|effects?"
    r"|(?:the )?(?:problem|issue)(?: description| statement| summary)?|error identified"
    r"|(?:business |service |incident )?impact(?: \w+){0,3}|symptoms?(?: \w+){1,3}",
    "ruled_out": r"what we tried that did(?: not|n['’]?t) (?:work|help)|false (?:leads|starts)",
    "root_cause": rf"{_CAUSE} (?:analysis|and \w+|of .*)"
    r"|(?:contributing|causal) (?:factors?|causes?)"
    r"|triggers?|why (?:did )?(?:it|this) happen(?:ed)?|what caused (?:it|this).*|(?:five|5) whys",
    "fix": rf"recovery|{_FIX} (?:and|&) \w+|{_FIX} steps"
    r"|how (?:we|it was) (?:fixed|resolved)(?: it)?"
    r"|how (?:was it|did we) (?:fix|resolve)d?(?:ed)?(?: it)?|(?:steps|actions) taken(?: \w+){0,3}"
    r"|resulting actions?",
    "next_step": r"(?:corrective|preventive|preventative|follow[ -]?up|future) (?:actions?|measures"
    r"|work|tasks|items)|recommendations?|(?:proposed )?actions",
    "warning_sign": r"how to (?:spot|recogni[sz]e|detect) (?:it|this).*",
    "gotcha": r"(?:key )?(?:learnings|takeaways)|what (?:we|did we) learn(?:ed|t)?",
}


# Parts of a write-up that hold no lesson, even under a heading that does.
_NEUTRAL = re.compile(
    r"(?i)timeline|went (?:well|right|poorly|badly)|(?:not|n['’]t) go (?:so )?well|got lucky"
    r"|could (?:have )?(?:gone|been|be) (?:better|improved)|references|appendix|links"
    rf"|^(?:{headings_for('timeline')}|{headings_for('review')})$"
)
# "3.", "IV." and "三、".
_NUMBERING = re.compile(r"^(?:[\W\d_]|[IVX]{1,4}[.)] |[一二三四五六七八九十]{1,2}[、.．])+")
LONGEST_PLACEHOLDER = 200
_NOTHING_TO_TELL = re.compile(
    r"(?i)\W*(?:still |currently )?(?:unknown|unclear|undetermined|none|nothing|n/a|tb[acd]|todo"
    r"|pending|no idea|not (?:yet )?(?:known|found|identified|sure|fixed|applicable)|not yet"
    r"|to be (?:determined|confirmed)|(?:under )?investigati(?:on|ng))(?: yet| so far)?\W*"
    r"|\W*(?:(?:yet|still) )?to be (?:determined|confirmed|decided|added|written|filled in)\W*"
    r"|\W*(?:tb[acd]|todo)(?![\w-]|\.\w)(?s:.*)|\W*(?:tb[acd]|todo)--(?s:.*)"
    rf"|\W*(?:{PLACEHOLDERS})\W*"
)


def _any_of(patterns: dict[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in patterns.items()), re.I)


_LABEL = _any_of(LABELS)
_HEADING = _any_of({kind: f"{words}|{headings_for(kind)}" for kind, words in _HEADINGS.items()})


def kind_of_label(label: str) -> str | None:
    """A fact's kind, `TITLE` or `PROBLEM` for the words of a label, without its colon."""
    found = _LABEL.fullmatch(label.strip())
    return found.lastgroup if found else None


def words_of_heading(heading: str) -> str:
    """Without numbering, emoji, asides, emphasis and punctuation at either end."""
    words = re.sub(r"[(（][^()（）]*[)）]|[*_`]", "", heading[:200])
    return " ".join(re.sub(r"\W+$", "", _NUMBERING.sub("", words)).split())


def kind_of_heading(heading: str) -> str | None:
    """The kind of fact under a heading such as "## 3. Root Cause(s):"; None if it has no kind."""
    words = words_of_heading(heading)
    found = _HEADING.fullmatch(words)
    kind = found.lastgroup if found else kind_of_label(words)
    if kind == PROBLEM:
        return "symptom" if words.lower() == "bug" else None
    return None if kind == TITLE else kind


def is_neutral_heading(heading: str) -> bool:
    return bool(_NEUTRAL.search(words_of_heading(heading)))


def tells_nothing(text: str) -> bool:
    """Whether what follows a label only says that there is nothing to say, as "TBD" does."""
    return len(text) < LONGEST_PLACEHOLDER and bool(_NOTHING_TO_TELL.fullmatch(text))
