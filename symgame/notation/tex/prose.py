"""What the words in a display are, by their look: reasons, conditions, or hedges that are not read."""

from __future__ import annotations

import re

from symgame.notation.tex.items import Item, has_relation, kinds, letters_in, sole_group, split, walk
from symgame.notation.tex.lexer import Token

CONDITION = re.compile(
    r"(?i)[(\[,]?\s*(?:for (?:all|any|every|each)|for|if|when(?:ever)?|provided(?: that)?|assuming(?: that)?|where|"
    r"with|as long as|so long as|such that)\b\s*"
)
JOINER = re.compile(
    r"(?i)[,;.]?\s*(?:(?:and|so|that|hence|thus|then|therefore|while|whereas|similarly|i\.e\.|which (?:gives|yields))"
    r"[ ,]*)+"
)
HEDGE = re.compile(
    r"(?i)\b(?:if|when|whenever|provided|assuming|assume|suppose|unless|otherwise|probability|w\.?h\.?p|w\.p|s\.t|"
    r"subject|some|large|small|even|odd|false|up to|on the event|in expectation|eventually|infinitely)\b"
    r"|^\W*(?:on|under)\b"
)
REASON = re.compile(r"(?i)[(\[,]?\s*(?:by|since|because|as|using|from)\b")
_PROVISO = re.compile(r"(?i)\b(?:provided|assuming|unless|as long as|(?:,|and|but|only|holds|valid) (?:if|when|for))\b")
_BEFORE_CONDITION = re.compile(r"(?i)\b(?:if|when|whenever|where|for(?: all| any| every| each)?|case|that)$")
OPERATORS = ("+", "-", "·", "×", "/", "*", "∧", "∨")
ARROWS = {"if and only if": "iff", "iff": "iff", "implies": "implies", "or": "or"}


def separates(item: Item) -> bool:
    return item.kind in ("break", "note") or item.is_sign(",", ";", ".")


def is_link(item: Item) -> bool:
    """Whether an item needs something on both sides of it."""
    return item.kind in ("relation", "connective") or item.is_sign(*OPERATORS)


def words_of(items: list[Item]) -> str:
    return " ".join(item.text for item in items if item.kind == "text")


def ends_row(items: list[Item], k: int) -> bool:
    return all(separates(items[j]) for j in range(k + 1, len(items)))


def opened(items: list[Item]) -> list[Item]:
    """With the formulas inside text brought out. A break after a whole comparison is a comma, and the rest go."""
    result: list[Item] = []
    for item in items:
        if item.kind != "break":
            result += item.kind == "text" and item.parts[0] or [item]
        elif has_relation(split(result, "sign", ",")[-1]) and not (is_link(result[-1]) or result[-1].is_sign("…")):
            result.append(Item("sign", ",", item.token))
    return result


def is_arithmetic(words: Item) -> bool:
    """Whether text such as `+ 1` or `/2` goes on with the formula before it."""
    return bool(re.match(r"[-+/*] ?\d|\\%|\d+$", words.text))


def may_be_a_name(words: Item) -> bool:
    """Whether text that follows a formula closely may be one more factor."""
    return words.text.isidentifier() or not (words.bold or words.text in ("a.s.", "a.e."))


def without_brackets(remark: list[Item]) -> list[Item]:
    """A remark, opened, without the brackets or the punctuation round it."""
    items = opened(sole_group(remark, "(", "[") or remark)
    return [item for item in items if item.kind != "text" or item.text.strip("()[].,; ")]


def is_condition(remark: list[Item]) -> bool:
    """Whether a remark is a bare comparison, or starts with "if", "for" or the like."""
    items = without_brackets(remark)
    return bool(items) and (starts_condition(items[0]) or (has_relation(items) and not words_of(items)))


def may_restrict(remark: list[Item]) -> bool:
    """Whether a remark that is no plain condition may still limit where its formula is meant to hold."""
    items = without_brackets(remark)
    said = words_of(items)
    if any(item.is_a("relation", "limit") and item.token.text != "\\mapsto" for item in walk(items)):
        return True
    if _PROVISO.search(said) or ", if" in said:
        return True
    if REASON.match(said):
        return False
    for k, item in enumerate(items):
        formula = split(items[k + 1 :], "text")[0]
        compares = any(other.kind == "relation" and other.text != "limit" for other in formula)
        if compares and (item.is_sign("∀") or (item.kind == "text" and _BEFORE_CONDITION.search(item.text))):
            return True
    return bool(HEDGE.search(said))


def note(remark: list[Item], token: Token, may_be_read: bool) -> list[Item]:
    """The `note` that a tag, a footnote or an `\\intertext` comes to; none, if it is a label or a reason."""
    if may_be_read and is_condition(remark):
        return [Item("note", "condition", token, (without_brackets(remark),))]
    items = without_brackets(remark)
    restricts = may_restrict(remark) or (has_relation(items) and starts_condition(items[0]))
    return [Item("note", words_of(items) or "∀", token)] if restricts else []


def reason_end(items: list[Item], k: int) -> int:
    """Where the remark at `k` ends: before a condition, or at a break that more of the display follows."""
    for j in range(k + 1, len(items)):
        if starts_condition(items[j]):
            return j
        if j == k + 1 and items[j].is_sign("+", "·", "×") and items[k].text[-1] in ")]":
            return j
        piece, _ = _piece(items, j) if items[j].kind == "break" else ([], j)
        goes_on = piece and is_link(piece[0]) and not (piece[0].is_sign("-") and has_relation(piece))
        is_begun = any(item.kind != "text" and not separates(item) for item in items[k:j])
        if goes_on and (has_relation(items[k:j]) or not is_begun):
            return j
        if has_relation(piece) and has_relation(opened(items[k:j])):
            return j
    return len(items)


def stands_before_formula(items: list[Item], k: int, started: bool, aligned: bool) -> bool:
    """Whether words are a whole remark with more of the display after it: `(by Jensen) &\\le`, or `(ii) a = b`."""
    text, rest = items[k].text, items[k + 1 :]
    following = next((j for j, item in enumerate(rest) if item.kind != "break"), 0)
    if not has_relation(rest) or HEDGE.search(text):
        return False
    if rest[following].is_sign(",") and not items[k].parts[0]:
        return True
    in_own_column = not started and any(item.text == "&" for item in rest[:following])
    is_whole = text[0] in "([" and text[-1] in ")]"
    return is_whole or in_own_column if rest[following].kind == "relation" else is_whole and not (started and aligned)


def reasons_with(items: list[Item], k: int) -> bool:
    """Whether words give the formula after them as a reason, as `since a < b` does, and are not a remark before it."""
    ahead = next((item for item in items[k + 1 :] if item.kind in ("break", "relation")), None)
    return bool(REASON.match(items[k].text)) and not (ahead and ahead.kind == "break")


def starts_condition(item: Item) -> bool:
    return item.is_sign("∀") or (item.kind == "text" and bool(CONDITION.match(item.text)))


def gives_reason(item: Item) -> bool:
    words = item.parts[0][0] if item.kind == "group" and item.parts[0] else item
    is_remark = words.kind == "text" and (REASON.match(words.text) or words.text[:1] in "([" or words is not item)
    return bool(is_remark) and not HEDGE.search(words.text) and not CONDITION.match(words.text)


def is_remark(items: list[Item], k: int) -> bool:
    """Whether a bracket at the end of a row holds words, a condition or a tag such as (*), and so is no factor."""
    item = items[k]
    if item.kind != "group" or item.text not in ("(", "[") or not ends_row(items, k):
        return False
    inside = item.parts[0]
    tag = all(other.is_sign("*", "†") for other in inside)
    return tag or has_relation(inside) or inside[0].kind == "text" or inside[0].is_sign("∀")


def is_range(items: list[Item], k: int) -> bool:
    """Whether the rest of a row starts like `t = 1, ..., T` or `x, y \\in S`."""
    end = next((j for j in range(k, len(items)) if items[j].kind != "name" and not items[j].is_sign(",")), k)
    if end == k or items[end].kind != "relation":
        return False
    rest = items[end + 1 : next((j for j in range(end + 1, len(items)) if items[j].kind == "relation"), len(items))]
    enumerates = any(item.is_sign("…") for item in rest) and any(item.is_sign(",") for item in rest[:4])
    return items[end].text == "in" or (items[end].text == "eq" and enumerates)


def _piece(items: list[Item], start: int) -> tuple[list[Item], int]:
    """The formula that comes first from `start` on, and where it ends."""
    start = next((j for j in range(start, len(items)) if not separates(items[j])), len(items))
    ends = (j for j in range(start, len(items)) if separates(items[j]) or starts_condition(items[j]))
    end = next(ends, len(items))
    return items[start:end], end


def prefix_end(items: list[Item], k: int, is_last_row: bool) -> int:
    """Where a "for all" or an "if" that comes before its formula ends.

    A colon or "then" says so. Otherwise it takes in all that bounds a bare name, but leaves a formula to check.
    """
    for j in range(k + 1, len(items)):
        if items[j].is_sign(":") or (items[j].kind == "text" and items[j].text.strip(" ,") == "then"):
            return j
    for j in range(k + 1, len(items)):
        is_gap = items[j].text == "gap"
        if not (is_gap or (items[j].is_sign(",") and not items[j - 1].is_sign("…"))):
            continue
        piece, end = _piece(items, j)
        sides = split(piece, "relation")
        bounds_a_name = any(kinds(side) == ["name"] for side in sides)
        is_last = not has_relation(items[end:]) and (is_gap or (is_last_row and not sides[2:]))
        if sides[1:] and (is_last or not bounds_a_name):
            return j
    return len(items)


def condition_end(items: list[Item], formula: list[Item]) -> int:
    """Where the conditions after a formula end: at a gap before one with other letters, or with an "if" of its own."""
    for j, item in enumerate(items):
        if item.kind == "break" and has_relation(opened(items[:j])):
            if any(other.kind == "relation" for other in _piece(items, j)[0][:1]):
                return j  # the chain goes on
            start = j + (j + 1 < len(items) and bool(JOINER.fullmatch(items[j + 1].text))) * 2
            piece, end = _piece(items, start)
            after = next((other for other in items[end:] if not separates(other)), None)
            repeats = after is not None and after.text.lower().split()[:1] == items[0].text.lower().split()[:1]
            unrelated = letters_in(piece).isdisjoint(letters_in([*formula, *items[:j]]))
            if has_relation(piece) and ((repeats and starts_condition(items[0])) or unrelated):
                return j
    return len(items)
