"""The author's macros: the commands that define one, and what a call stands for."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symgame.notation.tex.lexer import Stream, Token, spelled

YES, NO, NO_VALUE = "\\BooleanTrue", "\\BooleanFalse", "\\NoValue"
Texts = tuple[str, ...]


class Parameter(NamedTuple):
    """`m`: an argument. `o`: an optional one, with its default. `s`: a star. `u`: all up to a token. `t`: a token.

    `b`: the body of the environment that `texts` names.
    """

    kind: str
    texts: Texts = ()


class Macro(NamedTuple):
    """With `final`, the body is one built-in command that is not looked up again, as after `\\let`."""

    body: Texts
    parameters: tuple[Parameter, ...] = ()
    final: bool = False

    def called(self, call: Token, stream: Stream) -> list[Token]:
        """The body, with arguments from the stream."""
        arguments: list[list[Token]] = []
        for kind, texts in self.parameters:
            if kind == "m":
                arguments.append(stream.argument())
            elif kind == "o":
                given = stream.optional()
                arguments.append(list(map(call.saying, texts)) if given is None else given)
            elif kind == "s":
                arguments.append([call.saying(YES if stream.takes("*") else NO)])
            elif kind == "b":
                arguments.append(_up_to_end(stream, *texts))
            elif kind == "u":
                arguments.append(stream.until(*texts))
            else:
                stream.takes(*texts)
        result = []
        for text in self.body:
            if text[0] != "#" or len(text) == 1:
                result.append(call.saying(text))
            elif len(text) == 2 and int(text[1]) <= len(arguments):
                result += arguments[int(text[1]) - 1]
            else:
                result.append(call.saying(text.replace("##", "#")))
        return result


def _up_to_end(stream: Stream, name: str) -> list[Token]:
    """All before the `\\end` of an environment, which is left in place."""
    run = []
    while stream.stack and stream.stack[-1].text != "\\end of file":
        if stream.stack[-1].text == "\\end" and Stream(stream.stack[-2 : -len(name) - 6 : -1]).word() == name:
            break
        run.append(stream.stack.pop())
    return run


def _texts(run: list[Token] | None) -> Texts:
    return tuple(token.text for token in run or ())


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """`[count][default]`."""
    count, default = spelled(stream.optional() or ()), stream.optional()
    parameters = [Parameter("m")] * (int(count) if count in tuple("123456789") else 0)
    if parameters and default is not None:
        parameters[0] = Parameter("o", _texts(default))
    return tuple(parameters)


def _specified(stream: Stream, environment: str = "") -> tuple[Parameter, ...] | None:
    """An argument specification such as `s O{2} m`; None if it has other letters."""
    letters, parameters = Stream(stream.argument()), []
    while letters.peek():
        letter = letters.word()
        if letter in ("m", "s"):
            parameters.append(Parameter(letter))
        elif letter in ("o", "O"):
            parameters.append(Parameter("o", (NO_VALUE,) if letter == "o" else _texts(letters.argument())))
        elif letter == "b" and environment:
            parameters.append(Parameter("b", (environment,)))
        elif letter != "+":
            return None
    return tuple(parameters)


def _command(stream: Stream) -> Macro:
    parameters = _counted(stream)
    return Macro(_texts(stream.argument()), parameters)


def _document_command(stream: Stream) -> Macro | None:
    parameters, body = _specified(stream), _texts(stream.argument())
    return None if parameters is None else Macro(body, parameters)


def _def(stream: Stream) -> Macro | None:
    pattern = [text for text in _texts(stream.until("{")) if text != " "]
    body, parameters = _texts(stream.until("}")), list[Parameter]()
    for text in pattern:
        if text[0] == "#":
            parameters.append(Parameter("m"))
        elif parameters and parameters[-1].kind == "m":
            parameters[-1] = Parameter("u", (text,))
        else:
            parameters.append(Parameter("t", (text,)))
    return None if any(text[0].isalpha() for text in pattern) else Macro(body, tuple(parameters))


def _frozen_def(stream: Stream) -> Macro | None:
    """`\\edef` is `\\def` where the body has no command."""
    macro = _def(stream)
    return None if macro is None or any(text[0] == "\\" for text in macro.body) else macro


def _operator(stream: Stream) -> Macro:
    return Macro(("\\operatorname", "{", *_texts(stream.argument()), "}"))


def _delimiter(counted: bool, framed: bool) -> Callable[[Stream], Macro]:
    """`\\DeclarePairedDelimiter`, and its X and XPP forms. The star and the size are parameters 1 and 2."""

    def read(stream: Stream) -> Macro:
        parameters = _counted(stream) if counted else (Parameter("m"),)
        before = _texts(stream.argument()) if framed else ()
        left, right = _texts(stream.argument()) or (".",), _texts(stream.argument()) or (".",)
        after = _texts(stream.argument()) if framed else ()
        inside = _texts(stream.argument()) if counted else ("#1",)
        body = (*before, "\\left", *left, *inside, "\\right", *right, *after)
        shifted = {f"#{k}": f"#{k + 2}" for k in range(1, 8)}
        return Macro(tuple(shifted.get(text, text) for text in body), (Parameter("s"), Parameter("o"), *parameters))

    return read


def _environment(stream: Stream, name: str) -> tuple[Macro, Macro]:
    return _command(stream), Macro(_texts(stream.argument()))


def _document_environment(stream: Stream, name: str) -> tuple[Macro, Macro] | None:
    parameters = _specified(stream, name)
    begin, end = _texts(stream.argument()), _texts(stream.argument())
    return None if parameters is None else (Macro(begin, parameters), Macro(end))


def _environ(stream: Stream, name: str) -> tuple[Macro, Macro]:
    """`\\NewEnviron`, whose `\\BODY` is one more argument."""
    body, parameters, _ = _command(stream)
    body = tuple(f"#{len(parameters) + 1}" if text == "\\BODY" else text for text in body)
    return Macro(body, (*parameters, Parameter("b", (name,)))), Macro(())


# Each reads what follows the macro's name. None stands for a definition that cannot be followed.
DEFINERS: dict[str, Callable[[Stream], Macro | None]] = {
    **dict.fromkeys(("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"), _command),
    **dict.fromkeys(("\\newrobustcmd", "\\renewrobustcmd"), _command),
    **{f"\\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    **dict.fromkeys(("\\def", "\\gdef"), _def),
    **dict.fromkeys(("\\edef", "\\xdef"), _frozen_def),
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _delimiter(counted=False, framed=False),
    "\\DeclarePairedDelimiterX": _delimiter(counted=True, framed=False),
    "\\DeclarePairedDelimiterXPP": _delimiter(counted=True, framed=True),
}
# Each gives what `\begin` and `\end` of the environment stand for.
ENVIRONMENT_DEFINERS: dict[str, Callable[[Stream, str], tuple[Macro, Macro] | None]] = {
    **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), _environment),
    **dict.fromkeys(("\\NewDocumentEnvironment", "\\RenewDocumentEnvironment"), _document_environment),
    **dict.fromkeys(("\\NewEnviron", "\\RenewEnviron"), _environ),
}
