"""Cuts a line into commands and their arguments, as typed in a shell or printed as a list."""

from typing import NamedTuple

from .rules import compiled

_QUOTED = r"""(?:"(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*')"""
# Commas and brackets around quotes are skipped, so ['mysql', '-px'] reads as a command.
_ARGUMENT = rf"""(?x)
    (?P<joined>[\\`^]\ ?\n) | (?P<line>\n)
  | (?P<end>\|\|?|&&|[;&](?=\s|$)|`|\$\(|\\n|\](?=[\s,)}}]|$))
  | (?<!\\)(?P<quoted>{_QUOTED})
  | (?P<bare>(?:[^\s"'`,:()\[\]{{}}\\]|\\\\)
      (?>(?:[^\s"'`;\\]|;(?!\s|$)|\\(?!["n\n])|(?:(?<=[=:%])|(?<=-\w)){_QUOTED})*))"""
_LISTED = r"""(?m) ?(?:- |(?=["'])|(?<= ))(?:\S+|"[^"\n]*",?|'[^'\n]*',?)$"""


class Argument(NamedTuple):
    text: str
    start: int
    is_quoted: bool = False


def read_commands(text: str, start: int, end: int) -> tuple[list[list[Argument]], int]:
    """The commands of one line, which goes on after a backslash or with one argument a line."""
    commands: list[list[Argument]] = [[]]
    on_line = 0
    for piece in compiled(_ARGUMENT).finditer(text, start, end):
        if piece["line"]:
            if on_line != 1 or not compiled(_LISTED).match(text, piece.end(), end):
                return commands, piece.end()
            on_line = 0
        elif piece["end"]:
            commands.append([])
        elif piece["quoted"]:
            on_line += 1
            commands[-1].append(Argument(piece[0][1:-1], piece.start() + 1, True))
        elif piece["bare"] and (audited := compiled(r'a\d+="(.*)"').fullmatch(piece[0])):
            commands[-1].append(Argument(audited[1], piece.start() + audited.start(1), True))
        elif piece["bare"] and piece[0] != "-":
            on_line += 1
            commands[-1].append(Argument(piece[0], piece.start()))
    return commands, end


def unquoted(text: str, start: int, is_quoted: bool = False) -> Argument:
    """Less its quotes, or else less the punctuation of the sentence around the command."""
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return Argument(text[1:-1], start + 1, True)
    if not is_quoted:
        text = text.rstrip(".,;" + ")" * ("(" not in text) + "]" * ("[" not in text))
    return Argument(text, start, is_quoted)
