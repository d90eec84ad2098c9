"""Plainer views of a text, each with a map back to the original.

Finders read a view, so none of them needs to know of colours, prefixes, padding or escapes, and
only the characters of the secret itself are replaced.
"""

import html
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from .names import Secrecy, secrecy_of
from .rules import Span, compiled, words


@dataclass(frozen=True, slots=True)
class View:
    text: str
    # The view that this was made from, and where each edit starts and ends here and there.
    source: "tuple[View, array[int], array[int]] | None" = None

    def rewritten(self, pattern: str, replace: str | Callable[[re.Match[str]], str]) -> "View":
        here, there = array("q"), array("q")
        shift = 0

        def edit(match: re.Match[str]) -> str:
            nonlocal shift
            new = replace if isinstance(replace, str) else replace(match)
            start, end = match.span()
            if len(new) != end - start:
                here.extend((start + shift, start + shift + len(new)))
                there.extend((start, end))
                shift += len(new) - (end - start)
            return new

        text = compiled(pattern).sub(edit, self.text)
        return self if text == self.text else View(text, (self, here, there))

    def original(self, span: Span) -> Span:
        start, end, view = span.start, span.end, self
        while view.source:
            view, here, there = view.source
            # An odd place lies inside an edit, and then the whole edit belongs to the span.
            if place := bisect_right(here, start):
                start = there[place - 1] + (0 if place % 2 else start - here[place - 1])
            if place := bisect_left(here, end):
                end = there[place] if place % 2 else there[place - 1] + end - here[place - 1]
        return Span(start, end, span.kind)


_COLOUR = (
    r"(?:\x1b|␛|\ufffd|\^\[|\\{1,2}(?:u001[bB]|x1[bB]|033|e)|#033)(?:\[[\d;?]{0,40}[A-Za-z]|\(B)"
    r"|\[(?:\d{1,3}(?:;\d{0,3}){0,8}m(?!s?\])|0K)"  # a paste often loses the escape itself
)
_PLAIN_CHARACTERS = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\xad", ""),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("│┃║｜┆", "|"),
    **{"：": ": ", "＝": "=", "→": "->", "⇒": "->", "，": ", ", "。": ". ", "、": ", "},
    **{"（": " (", "）": ") ", "；": "; "},
}
_FOREIGN_PASSWORD = (
    r"(?i)(?:passwort|kennwort|contrase[ñnÑ]a|mot[ _]de[ _]passe|wachtwoord|has[łl]o|l[öo]senord"
    r"|salasana|adgangskode|passord|jelsz[óo]|[şŞ]ifre(?:si)?|mật khẩu|kata sandi"
    r"|(?<![a-z])(?:senha|mdp|heslo|parola))(?![a-z])|[пП]ароль|ПАРОЛЬ"
)
_FOREIGN_API_KEY = r"(?i)api-schl(?:ü|ue)ssel|(?:clé|clave|chave) (?:d[ae] |d')?api"
_FOREIGN_STEMS = words(
    "swort nwort contrase mot_de wachtw hasł haslo senord salasa gskode passord jelsz şifre khẩu "
    "sandi senha mdp heslo parola пароль"
) | {"de passe"}
_EASTERN_NAMES = {
    **dict.fromkeys(("密码", "密碼", "口令", "パスワード", "비밀번호"), " password "),
    **dict.fromkeys(("密钥", "秘钥", "令牌", "トークン", "キー", "토큰", "токен"), " token "),
}
_MARKUP = (
    r"(?P<cell></(?:t[dh]|dt)>\s{0,200}<(?:t[dh]|dd)(?: [^<>]{0,300})?>)"
    r"|(?P<row>(?:</t[dh]>\s{0,200})?</tr>(?:\s{0,200}(?=<tr))?|<br ?/?>|</(?:dd|li)>"
    r"|</p>(?!\s{0,200}</t[dh]>))"
    r"|<tr(?: [^<>]{0,300})?>\s{0,200}<t[dh](?: [^<>]{0,300})?>"
    r"|</?(?:b|i|em|strong|code|tt|kbd|pre|span|p|li|dl|dt|table|tbody|thead|t[dh])"
    r"(?: [^<>]{0,300})?>"
)
_STRING = r'(?<!\\)"(?>(?:[^"\\\n]|\\.)*)"'
_TIME = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d| UTC| [AP]M)?"
_PREFIX = rf"""(?mx)^(?:\ {{1,8}}(?=[\w\[>|]|\#\d)(?!\d{{1,6}}\t))??(?:(?:
    \[?(?:\d{{4}}[-/]\d\d[-/]\d\d[T\ ])?{_TIME}\]?:?(?:\ std(?:out|err)\ [FP])?
        (?:\ [\w.-]{{1,40}}\[[\w.-]{{1,40}}\]:)?
        (?:\ {{1,3}}\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR)\]?:?)?
  | [A-Z][a-z]{{2}}\ [\ \d]\d\ {_TIME}\ [\w.-]{{1,64}}\ [\w.@/-]{{1,64}}(?:\[\d{{1,8}}\])?:
  | \[(?:[\w.-]{{1,80}}(?:/[\w.-]{{1,80}}){{1,2}}|[A-Z]{{4,7}})\]
  | (?P<service>[\w.-]{{1,64}})\ {{1,60}}\|(?:(?<=\d\ \|)|(?<=\d\ \ \|)|(?![^\n|]{{0,400}}\ \|))
  | \#\d{{1,3}}\ \d{{1,4}}\.\d{{1,3}} | remote: | \#{{1,2}} | // | \ {{0,3}}\d{{1,3}}\)
  | \|(?![^\n|]{{0,400}}\|) | \ {{0,3}}>{{1,4}} | <
  )(?:\ |$)
  | \ {{1,6}}\d{{1,6}}\t | [\w./-]{{1,120}}\.[a-z]{{1,10}}(?::\d{{1,3}}:|-\d{{1,3}}-)
  | \d{{1,5}}[:-](?=\ \ )
){{1,6}}"""
# A mark becomes a space, so that changed and unchanged lines keep one indentation.
_CHANGE_MARK = r"(?m)^(?<!\\\n)(?:\+(?!\+\+ |[-=]{2}(?!---B))|-(?=[^\s-]|  |\t|-----[BE]|- ){})"
_PLAN_MARK = r"(?m)^ {1,60}(?:(?:~|-/\+) |\+(?![-+=\d])|-(?=  ))"


def legible(view: View) -> View:
    """Without colours and entities, and with ordinary spaces and quotes."""
    view = view.rewritten(_COLOUR, "") if "[" in view.text else view
    if "\r" in view.text:
        view = view.rewritten(r"\r\n?", "\n")
    if "&" in view.text:
        entity = r"&(?:quot|apos|amp|lt|gt|nbsp|#\d{2,4}|#x[0-9a-fA-F]{2,4});"
        view = view.rewritten(entity, lambda found: html.unescape(found[0]))
    if "\\_" in view.text:
        view = view.rewritten(r"\\_", "_")
    if "{+" in view.text:  # git diff --word-diff
        view = view.rewritten(r"-\] ?\{\+", " -> ").rewritten(r"\[-|-\]|\{\+|\+\}", "")
    if not view.text.isascii():
        odd = f"[{''.join(_PLAIN_CHARACTERS)}]"
        view = view.rewritten(odd, lambda found: _PLAIN_CHARACTERS[found[0]])
    return view


def translated(view: View) -> View:
    """With the English word for a credential in the place of other languages' words."""
    if not view.text.isascii():
        view = view.rewritten("|".join(_EASTERN_NAMES), lambda found: _EASTERN_NAMES[found[0]])
    lowered = view.text.lower()
    if "api" in lowered and any(stem in lowered for stem in ("schl", "clé", "clave", "chave")):
        view = view.rewritten(_FOREIGN_API_KEY, "API key")
    if any(stem in lowered for stem in _FOREIGN_STEMS):
        return view.rewritten(_FOREIGN_PASSWORD, _password_in_same_case)
    return view


def _password_in_same_case(word: re.Match[str]) -> str:
    return "PASSWORD" if word[0].isupper() else "Password" if word[0][0].isupper() else "password"


def unprefixed(view: View) -> View:
    """Without what logs, diffs, quotations and listings put before each line."""
    has_table = "|" in view.text and compiled(r"--[ :]?[+|][ :]?--|-\[ RECORD").search(view.text)

    def dropped(prefix: re.Match[str]) -> str:
        name = prefix["service"]  # or the first cell of a table that has no border
        is_cell = name and (has_table or secrecy_of(name) in (Secrecy.PASSWORD, Secrecy.SECRET))
        return prefix.string[prefix.start("service") : prefix.end()] if is_cell else ""

    view = view.rewritten(_PREFIX, dropped)
    # Only beside an added line is "- a" a removed one, and not an item of a list.
    removed = "|-(?= )" if compiled(r"\n\+ (?! *\n)[^\n]{0,80}[:=]").search(view.text) else ""
    view = view.rewritten(_CHANGE_MARK.replace("{}", removed), " ")
    return view.rewritten(_PLAN_MARK, lambda mark: " " * len(mark[0]))


def untagged(view: View) -> View:
    """Without HTML's decoration, and with its tables as lines of tab-separated cells."""
    if "</" not in view.text and "<br" not in view.text:
        return view
    return view.rewritten(_MARKUP, lambda tag: "\t" if tag["cell"] else "\n" * bool(tag["row"]))


def unpadded(view: View) -> View:
    """With one space between the words of a line."""
    if "  " not in view.text and "\t" not in view.text:
        return view
    return view.rewritten(r"[ \t]{2,}|\t", " ")


def unescaped(view: View) -> View | None:
    """The lines that hold text within text, as in JSON or a URL, with one layer taken off."""
    escape = r"""\\(?:u[0-9a-fA-F]{4}|["'nrt/\\])|%(?:[23][0-9A-Fa-f]|40|5[BDbd]|7[BDbd])"""
    if not ("\\" in view.text or "%" in view.text) or not compiled(escape).search(view.text):
        return None
    others = view.rewritten(r"(?m)^(?:[^\n\\%]*\n)+|^[^\n\\%]+\Z", "\n")
    return others.rewritten(_STRING, _set_apart).rewritten(escape, _decoded)


def _set_apart(string: re.Match[str]) -> str:
    """A string with escapes in it is a document of its own, so its quotes become line breaks."""
    return f"\n{string[0][1:-1]}\n" if "\\" in string[0] else string[0]


def _decoded(escape: re.Match[str]) -> str:
    code = escape[0]
    if len(code) > 2:
        return chr(int(code.lstrip("\\u%"), 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(code[1], code[1])
