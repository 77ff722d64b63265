"""A paper as nested blocks of sentences: sections, statements, proofs, and the formulas between their words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from symgame.errors import Place
from symgame.limits import MAX_NESTING
from symgame.manuscript.formulas.usage import Usage
from symgame.notation.tex.document import Display, Document
from symgame.notation.tex.lexer import Stream, Token, spelled
from symgame.notation.tex.symbols import words

LONGEST_TITLE = 200  # tokens
REFERENCE, CITATION = " ⟦ref⟧ ", " ⟦cite⟧ "
_LEVELS = {"\\part": 0, "\\chapter": 1, "\\section": 2, "\\subsection": 3, "\\subsubsection": 4}
_RUN_IN_TITLES = ("\\paragraph", "\\subparagraph")
_KINDS = {
    "proof": r".*proof.*|pf|prf|solution|sol",
    "definition": r"def(?:n|i|in.*)?|dfn|.*definition.*|notation.*",
    "assumption": r"as+u?m.*|.*assumption.*|hyp.*|cond.*",
    "algorithm": r"alg.*|.*algorithm.*|protocol|procedure",
    "aside": r"rem.*|rmk|.*example.*|ex[ae]?r?|exercise.*|problem|question|note|conjecture"
    r"|figure|table|abstract|.*picture",
    "statement": r".*(?:theorem|thm|lemma|prop|corollary|claim).*|theo|lemm?|coro?|clm|fact|observation|restatable",
}
_REFERENCES = frozenset(words(r"\ref \eqref \cref \Cref \autoref \thmref \pref \vref \labelcref"))
_SILENT = frozenset(
    words(r"\index \url \href \includegraphics \vspace \hspace \bibliography \color \lean \uses \sout \st \deleted")
)
_NEW_ITEM = frozenset(words(r"\item \State \STATE \KwIn \KwOut \Require \REQUIRE \For \FOR \While \WHILE"))
_BRANCHES = frozenset(words(r"\If \IF \eIf \uIf \lIf \ElsIf \ELSIF"))
_BRANCH_ENDS = ("\\EndIf", "\\ENDIF")
_ENVIRONMENT = re.compile(r"\\(begin|enter|end|leave)\{(.*)\}")
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:eqs?|eqn|thm|lem|prop|def|fig|sec|alg|resp|cf|al|vs|pp?|ch|cor|app)|\b[a-z]\.\s?[a-z]|(?<![\w-])[a-z])$"
)


@dataclass(eq=False)
class Passage:
    """A displayed or an inline formula, with the words since the formula before it in its sentence."""

    tokens: list[Token]
    display: Display | None
    before: str
    directives: list[Token]  # those that stand just above it


@dataclass(eq=False)
class Sentence:
    passages: list[Passage] = field(default_factory=list)
    closing: str = ""  # the words after its last formula
    cited: list[str] = field(default_factory=list)
    starts_paragraph: bool = False
    starts_item: bool = False
    is_in_branch: bool = False  # of an algorithm
    directives: list[Token] = field(default_factory=list)  # those after its last formula

    @property
    def words(self) -> str:
        """Its text, with `§0`, `§1`, ... for its formulas."""
        return "".join(f"{passage.before}§{k}" for k, passage in enumerate(self.passages)) + self.closing


@dataclass(eq=False)
class Block:
    """`kind` is `section` or a key of `_KINDS`."""

    kind: str
    name: str  # of its environment
    place: Place
    parent: Block | None = None
    level: int = -1  # of a section
    title: str = ""
    labels: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)  # the labels in its title
    children: list[Sentence | Block] = field(default_factory=list)
    proves: Block | None = None
    usage: Usage = field(init=False)

    def __post_init__(self) -> None:
        self.usage = Usage(self.parent.usage if self.parent else None)

    @property
    def depth(self) -> int:
        return len(self.usage.levels)

    def ancestors(self) -> list[Block]:
        """This block and those round it, from the inside out."""
        return [self, *self.parent.ancestors()] if self.parent else [self]

    def section(self, level: int) -> Block:
        """The innermost section round this block, of at most this level: 1 for a chapter."""
        found = [block for block in self.ancestors() if block.kind == "section" and block.level <= level]
        return found[0]

    def blocks(self) -> Iterator[Block]:
        """This block and all inside it, in order."""
        waiting = [self]
        while waiting:
            block = waiting.pop()
            yield block
            waiting += [child for child in reversed(block.children) if isinstance(child, Block)]

    def passages(self) -> Iterator[tuple[Block, Passage]]:
        """Its formulas and those of all blocks inside it, in order, each with the block that it stands in."""
        for child in self.children:
            if isinstance(child, Block):
                yield from child.passages()
            else:
                yield from ((self, passage) for passage in child.passages)

    @property
    def sentences(self) -> list[Sentence]:
        return [child for child in self.children if isinstance(child, Sentence)]

    @property
    def directives(self) -> list[Token]:
        """Those that stand in the block itself."""
        found: list[Token] = []
        for sentence in self.sentences:
            found += [*(token for passage in sentence.passages for token in passage.directives), *sentence.directives]
        return found

    @property
    def is_proof(self) -> bool:
        return self.kind == "proof" or self.proves is not None


def outline(run: list[Token], theorems: set[str]) -> Block:
    """The whole paper, as a section that holds all others."""
    root = _Outliner(run, theorems).root
    _link_proofs(root)
    return root


def letters(run: list[Token]) -> list[Token]:
    """The tokens as mathematics has them, with each letter by itself."""
    return [part for token in run for part in (token.letters() if token.is_run else (token,))]


class _Outliner(Stream):
    def __init__(self, run: list[Token], theorems: set[str]) -> None:
        super().__init__(run)
        document = Document(run, theorems)
        self.theorems = theorems
        self.displays = {id(display.start): display for display in (*document.displays, *document.skipped)}
        self.skipped = {id(display.start) for display in document.skipped}
        self.root = self.block = Block("section", "document", run[0].place if run else Place())
        self.sentence, self.text = Sentence(starts_paragraph=True), ""
        self.directives: list[Token] = []
        self.break_pending = False  # an empty line ends a paragraph, unless the sentence goes on after it
        self.depth = 0  # of braces
        self.branches = 0  # how many are open. One that no command ends lasts as long as its block.
        self.footnotes: list[tuple[int, Sentence, str]] = []  # the depth of each, and the sentence that it breaks into
        while self.stack:
            self._token(self.stack.pop())
        self._end_sentence()
        self._flush_directives()

    def _token(self, token: Token) -> None:
        text = token.text
        if id(token) in self.displays:
            self._display(self.displays[id(token)])
        elif text in ("$", "\\("):
            self._inline("$" if text == "$" else "\\)")
        elif text[0] == "%":
            self.directives.append(token)
        elif text[0] == "\\" and len(text) > 2:
            self._command(token)
        elif text in ("{", "}"):
            self._brace(text)
        else:
            self._words(" " if text[0] in "\\~" else text)

    def _words(self, text: str) -> None:
        if text[0].isalpha():
            follows_display = self._ends_in_display() and not self.text.strip()
            if text[0].isupper() and (follows_display or self.break_pending):
                self._end_sentence(self.break_pending)
            self.break_pending = False
        if text in ".?!" and self._ends_sentence():
            self._end_sentence()
        else:
            self.text += text

    def _ends_in_display(self) -> bool:
        return bool(self.sentence.passages and self.sentence.passages[-1].display)

    def _ends_sentence(self) -> bool:
        following = self.stack[-1].text if self.stack else " "
        if following[0].isalnum() or following == ",":
            return False
        return not _ABBREVIATION.search(self.text[-8:])

    def _end_sentence(self, ends_paragraph: bool = False, starts_item: bool = False) -> None:
        sentence = self.sentence
        sentence.closing, self.text = self.text, ""
        sentence.is_in_branch = self.branches > 0
        if sentence.passages or sentence.closing.strip():
            self.block.children.append(sentence)
            self.sentence = Sentence()
        self.sentence.starts_paragraph |= ends_paragraph
        self.sentence.starts_item |= starts_item
        self.break_pending = False

    def _add(self, tokens: list[Token], display: Display | None) -> None:
        directives = []
        if display:
            directives, self.directives = self.directives, []
        self.sentence.passages.append(Passage(tokens, display, self.text, directives))
        self.text, self.break_pending = "", False

    def _inline(self, closing: str) -> None:
        run, depth = list[Token](), 0
        while self.stack and not self._breaks_formula(self.stack[-1]):
            token = self.stack.pop()
            if token.text == closing and depth <= 0:
                if self.break_pending:
                    self._end_sentence(ends_paragraph=True)
                self._add(letters(run), None)
                if _ends_in_full_stop(run):
                    self._end_sentence()
                return
            depth += {"{": 1, "}": -1}.get(token.text, 0)
            if token.text[0] == "%":
                self.directives.append(token)
            else:
                run.append(token)

    def _breaks_formula(self, token: Token) -> bool:
        return token.text == "\\par" or id(token) in self.displays

    def _display(self, display: Display) -> None:
        while self.stack and (token := self.stack.pop()) is not display.end:
            if token.text[0] == "%":
                self.directives.append(token)
        if id(display.start) not in self.skipped:
            self._add(display.tokens, display)
        if _ends_in_full_stop(display.tokens):
            self._end_sentence()

    def _brace(self, text: str) -> None:
        self.depth += 1 if text == "{" else -1
        if self.footnotes and self.depth <= self.footnotes[-1][0]:
            self._leave("footnote")
            _, self.sentence, self.text = self.footnotes.pop()

    def _command(self, token: Token) -> None:
        text = token.text
        if text == "\\par":
            self.break_pending = True
        elif text in _LEVELS or text in _RUN_IN_TITLES:
            self._section(token)
        elif text == "\\label":
            self.block.labels.append(self.word())
        elif text in _REFERENCES or text.startswith("\\cite") or text in _SILENT:
            self._reference(text)
        elif text in _NEW_ITEM or text in _BRANCHES or text in _BRANCH_ENDS:
            self._end_sentence(starts_item=True)
            self.branches += (text in _BRANCHES and not text.lower().startswith("\\els")) - (text in _BRANCH_ENDS)
        elif text == "\\footnote" and self.peek() == "{" and self.block.depth < MAX_NESTING:
            self.footnotes.append((self.depth, self.sentence, self.text))
            self.sentence, self.text = Sentence(), ""
            self._enter(Block("aside", "footnote", token.place, self.block))
        elif match := _ENVIRONMENT.fullmatch(text):
            self._environment(token, match[1] in ("begin", "enter"), match[2])

    def _reference(self, command: str) -> None:
        self.takes("*")
        while self.optional() is not None:
            pass
        argument = self.word() if self.peek() == "{" else ""
        if command in _REFERENCES:
            self.sentence.cited += [label.strip() for label in argument.split(",")]
            self.text += REFERENCE
        elif command not in _SILENT:
            self.text += CITATION

    def _section(self, token: Token) -> None:
        self._end_sentence(ends_paragraph=True)
        self.takes("*")
        self.optional()
        title = self.argument()
        level = _LEVELS.get(token.text, len(_LEVELS))
        if token.text in _RUN_IN_TITLES and (self.block.kind != "section" or not _cited_in(title)):
            self.text, self.sentence.starts_item = _plain(title) + ": ", True
            return
        while self.block.parent and (self.block.kind != "section" or self.block.level >= level):
            if self.block.name == "footnote":
                self.footnotes.clear()
            self._leave(self.block.name)
        self._enter(Block("section", token.text, token.place, self.block, level), title)

    def _environment(self, token: Token, begins: bool, name: str) -> None:
        kind = _kind(name, self.theorems)
        if name == "document":
            self._begin_document(token)
        elif not kind:
            if name in ("itemize", "enumerate", "description"):
                self._end_sentence(starts_item=True)
        elif not begins:
            self._leave(name)
        elif self.block.depth < MAX_NESTING and (
            kind != self.block.kind or self.block.children or self.sentence.passages
        ):
            self._end_sentence()
            title = self._title()
            if name == "restatable" or (kind == "proof" and self.peek() == "{" and name != "proof"):
                title += self.argument()
            self._enter(Block(kind, name, token.place, self.block), title)

    def _title(self) -> list[Token]:
        """A macro in the title may have brought brackets of its own, as that of a link does."""
        title = self.optional() or []
        while title[-1:] and _lacks_bracket(title) and any(token.text == "]" for token in self.stack[-LONGEST_TITLE:]):
            title += [title[-1].saying("]"), *self.until("]")]
        return title

    def _begin_document(self, token: Token) -> None:
        """Of the preamble, only the directives count. They hold everywhere."""
        if self.block is self.root:
            self.sentence, self.text = Sentence(), ""
            self.root.children = [sentence for sentence in self.root.sentences if sentence.directives]
            self._enter(Block("section", "\\section", token.place, self.root, _LEVELS["\\section"]))

    def _flush_directives(self) -> None:
        """Directives that no display follows in their block stay in that block."""
        if self.directives:
            self.block.children.append(Sentence(directives=self.directives))
            self.directives = []

    def _enter(self, block: Block, title: list[Token] | None = None) -> None:
        self._flush_directives()
        block.title, block.cited = _plain(title or []), _cited_in(title or [])
        self.block.children.append(block)
        self.block = block
        self.sentence.starts_paragraph = True

    def _leave(self, name: str) -> None:
        """End the innermost block of this name, with any that were left open inside it."""
        block = self.block
        while block.parent and block.name != name and block.kind != "section":
            block = block.parent
        if block.name == name and block.parent:
            self._end_sentence(ends_paragraph=True)
            self._flush_directives()
            self.block = block.parent
            self.branches = self.branches if name == "footnote" else 0


def _lacks_bracket(title: list[Token]) -> bool:
    """Whether a title ends inside the brackets of a command."""
    opened = sum(a.text[0] == "\\" and a.text[1:].isalpha() and b.text == "[" for a, b in pairwise(title))
    return opened > sum(token.text == "]" for token in title)


def _kind(name: str, theorems: set[str]) -> str:
    plain = name.rstrip("*").lower()
    found = next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), "")
    return found or ("statement" if name in theorems else "")


def _ends_in_full_stop(run: list[Token]) -> bool:
    """Whether the last thing that a formula prints is a full stop."""
    text = re.sub(r"\\(?:label|tag\*?)\{[^{}]*\}", "", spelled(run[-120:]))
    return bool(re.search(r"(?<!\\right)(?<!\.)\.(?:[\s}&]|\\(?:nonumber|notag|qedhere|\\|[,;]|end\{\w+\}))*$", text))


def _plain(title: list[Token]) -> str:
    text = "".join(CITATION if token.text.startswith("\\cite") else token.text for token in title)
    return " ".join(re.sub(r"\\(?:[a-zA-Z]*ref|label)\*?\{[^{}]*\}|\\[A-Za-z]+|[{}$~]", " ", text).split())


def _cited_in(title: list[Token]) -> list[str]:
    stream, found = Stream(title), []
    while stream.stack:
        if stream.stack.pop().text in _REFERENCES:
            stream.takes("*")
            found += stream.word().split(",")
    return found


def _names_another(proof: Block, statement: Block) -> bool:
    """Whether a title such as "Proof of Theorem 3" cannot mean a statement, because that is a lemma."""
    title = proof.title.lower().replace("thm", "theorem")
    said = re.match(r"(?:proof )?of (?:the )?(?:main )?(the(?=orem)|lem|pro(?=p)|cor|cla(?=im))", title)
    kind = statement.name.lower().replace("thm", "the")[:3]
    return said is not None and kind in ("the", "lem", "pro", "cor", "cla") and kind != said[1]


def _link_proofs(root: Block) -> None:
    """A proof belongs to the statement that its title cites, else to the one that it follows."""
    blocks = list(root.blocks())
    statements = {label: block for block in blocks if block.kind == "statement" for label in block.labels}
    for block in blocks:
        latest = None
        for child in block.children:
            if not isinstance(child, Block):
                continue
            named = next((statements[label] for label in child.cited if label in statements), None)
            if child.kind == "statement":
                latest = child
            elif child.kind == "proof":
                before = latest if latest and not _names_another(child, latest) else None
                child.proves = named or before or (block.proves if block.kind == "section" else None)
                latest = None if child.proves is latest else latest
            elif child.kind == "section" and re.search(r"(?i)\bproofs?\b", child.title) and len(child.cited) == 1:
                child.proves = named
