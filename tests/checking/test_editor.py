"""`symgame lsp`, driven by pygls's client over standard input and output."""

import asyncio
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

PATIENCE = 120
CHAIN = "claim typo\r\nlet x: real\r\nshow (x + 1)^2  # expand\r\n  = x^2 + 2*x + 1\r\n  = x*(x - 2) + 1\r\n"


class Editor:
    def __init__(self):
        self.loop, self.client = asyncio.new_event_loop(), LanguageClient("test", "1")
        self.documents, self.diagnostics, self.troubles = {}, {}, []

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params):
            self.diagnostics[params.uri, params.version] = list(params.diagnostics)

        @self.client.feature(types.WINDOW_SHOW_MESSAGE)
        def shown(params):
            self.troubles.append(params.message)

    def call(self, method, *arguments):
        async def sent():
            reply = getattr(self.client, method)(*arguments)
            return reply and await reply

        return self.loop.run_until_complete(asyncio.wait_for(sent(), PATIENCE))

    def until(self, question):
        for _ in range(PATIENCE * 20):
            assert self.troubles == []
            if answer := question():
                return answer
            self.loop.run_until_complete(asyncio.sleep(0.05))
        pytest.fail(f"no answer came; the diagnostics are {self.diagnostics}")

    def open(self, path, text):
        uri = path.as_uri()
        self.documents[uri] = TextDocument(uri, text, version=1)
        item = types.TextDocumentItem(uri, path.suffix[1:], 1, text)
        self.call("text_document_did_open", types.DidOpenTextDocumentParams(item))
        return uri

    def type(self, uri, text):
        document = self.documents[uri] = TextDocument(uri, text, version=self.documents[uri].version + 1)
        name = types.VersionedTextDocumentIdentifier(document.version, uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.call("text_document_did_change", types.DidChangeTextDocumentParams(name, changes))

    def shown(self, uri):
        return self.diagnostics.get((uri, self.documents[uri].version), [])

    def diagnostic(self, uri, code):
        return self.until(lambda: next((each for each in self.shown(uri) if each.code == code), None))

    def hover(self, uri, line, word):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, 2))

        def text():
            hover = self.call("text_document_hover_async", params)
            return hover and word in hover.contents.value and hover.contents.value

        return self.until(text)

    def fix(self, uri, diagnostic, title):
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), diagnostic.range, context)
        found = self.until(
            lambda: [each for each in self.call("text_document_code_action_async", params) if title in each.title]
        )
        (edit,) = found[0].edit.changes[uri]
        document = self.documents[uri]
        document.apply_change(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self.type(uri, document.source)
        return document.source


@pytest.fixture(scope="module")
def editor():
    editor = Editor()
    editor.call("start_io", sys.executable, "-m", "symgame", "lsp")
    editor.call("initialize_async", types.InitializeParams(types.ClientCapabilities()))
    editor.call("initialized", types.InitializedParams())
    yield editor
    editor.call("shutdown_async", None)
    editor.call("exit", None)
    editor.call("stop")
    editor.loop.close()


def test_a_wrong_link_is_marked_explained_and_repaired(editor, tmp_path):
    uri = editor.open(tmp_path / "never saved.claims", CHAIN)
    found = editor.diagnostic(uri, "refuted")
    assert found.range == types.Range(types.Position(4, 2), types.Position(4, 17))
    assert found.severity == types.DiagnosticSeverity.Error and "at x = 1" in found.message
    assert "let x: real" in editor.hover(uri, 3, "proved: (x + 1)^2 = x^2 + 2*x + 1")
    text = editor.fix(uri, found, "Change to")
    assert text.splitlines(keepends=True)[2:4] == ["# expand\r\n", "show (x + 1)^2 = x^2 + 2*x + 1\r\n"]
    editor.hover(uri, 4, "proved")
    assert editor.shown(uri) == []


def test_errors_and_missing_hypotheses_are_fixed_in_turn(editor, tmp_path):
    uri = editor.open(tmp_path / "a.claims", "let 𝑥: real\nshow 𝑥^2*y/y >= 0\n")
    found = editor.diagnostic(uri, "input")
    assert found.range.start == types.Position(1, 10)  # in units of UTF-16
    editor.fix(uri, found, "let y: real")
    assert "given y != 0\nshow" in editor.fix(uri, editor.diagnostic(uri, "conditional"), "given y != 0")
    editor.hover(uri, 3, "proved")


def test_a_chapter_follows_its_main_file_as_that_is_typed(editor, tmp_path):
    text = "\\documentclass{article}\n% symgame: let a: real\n\\begin{document}\n\\input{part}\n\\end{document}\n"
    (tmp_path / "main.tex").write_text(text)
    (tmp_path / "part.tex").write_text("")
    part = editor.open(tmp_path / "part.tex", "Text.\n\\[ \\frac{a}{2} \\le a \\]\n\\[ B C = C B \\]\n")
    assert editor.diagnostic(part, "refuted").range.start.line == 1
    editor.open(tmp_path / "main.tex", text.replace("real", "positive"))
    editor.hover(part, 1, "proved: a/2 <= a")
    assert "% symgame: let B, C: real\n\\[" in editor.fix(part, editor.diagnostic(part, "open"), "declarations")
    editor.hover(part, 3, "proved")


def test_an_erratum_is_recorded_by_a_directive(editor, tmp_path):
    uri = editor.open(tmp_path / "paper.tex", "% symgame: let a: real\n\\[ a + a = a \\]\n")
    assert "% symgame: expect refuted\n\\[" in editor.fix(uri, editor.diagnostic(uri, "refuted"), "erratum")
    editor.hover(uri, 2, "refuted, as expected")
    assert editor.shown(uri) == []


def test_a_step_that_rests_on_a_suspect_one_is_not_shown_as_proved(editor, tmp_path):
    slip = "For the second term, we have \\[ (a - b)^2 = a^2 + 2ab + b^2. \\]\n"
    use = "Hence \\[ (a - b)^2 \\ge 2ab + b^2. \\]\n"
    uri = editor.open(tmp_path / "paper.tex", f"\\begin{{proof}}\n{slip}{use}\\end{{proof}}\n")
    assert editor.diagnostic(uri, "suspect").severity == types.DiagnosticSeverity.Warning
    assert "rests on the suspect step at line 2" in editor.diagnostic(uri, "open").message
