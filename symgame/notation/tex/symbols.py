"""What TeX's commands and characters mean in a formula."""

from __future__ import annotations

import unicodedata


def words(text: str) -> list[str]:
    return text.split()


def _each(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


GREEK = words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi "
    "psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
PASTED = {
    name: unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}".replace("mbda", "mda"))
    for name in GREEK
} | {"ell": "ℓ"}
VARIANTS = {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho", "sigma", "pi", "kappa")}
LETTERS = {f"\\{name}": name for name in (*PASTED, *VARIANTS)} | {letter: name for name, letter in PASTED.items()}
# Unicode's second form of some letters.
OTHER_FORMS = {"epsilon": "ϵ", "phi": "ϕ", "mu": "µ", "vartheta": "ϑ", "varrho": "ϱ", "varpi": "ϖ", "varkappa": "ϰ"}
LETTERS |= {letter: name for name, letter in OTHER_FORMS.items()}
LETTERS |= {"\\imath": "imath", "\\jmath": "jmath"}
SHORT_NAMES = {"lambda": "lam", "epsilon": "eps", "varepsilon": "eps"}

RELATIONS = _each(
    {
        "eq": "=",
        "ne": r"\ne \neq ≠",
        "le": r"\le \leq \leqslant \leqq ≤ ⩽",
        "ge": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "lt": r"< \lt",
        "gt": r"> \gt",
        "loewner": r"\preceq \preccurlyeq ⪯",
        "loewner_ge": r"\succeq \succcurlyeq ⪰",
        "prec": r"\prec ≺",
        "succ": r"\succ ≻",
        "in": r"\in ∈",
        "definition": r"\coloneqq \colonequals \coloneq \eqqcolon \triangleq \doteq \equiv \gets \leftarrow ≔ ≜",
        "rough": r"\lesssim \gtrsim \approx \simeq \asymp \sim \propto \varpropto \ll \gg "
        r"\lessapprox \gtrapprox \cong ≈ ≲ ≳",
        "limit": r"\to \rightarrow \longrightarrow \xrightarrow \mapsto \uparrow \downarrow \searrow \nearrow → "
        r"\longmapsto \leftrightarrow \rightsquigarrow",
        "other": r"\subset \subseteq \supset \supseteq \notin \ni \perp \nleq \ngeq \nless \ngtr \npreceq \nsucceq",
    }
)
UNCHECKED = {
    "definition": "this is a definition, not a step; to use it, write a `% symgame: def` line",
    "rough": "this sign hides a constant or an error term, so there is nothing exact to check",
    "limit": "limits and maps are outside the notation",
    "other": "this relation is outside the notation",
}
CONNECTIVES = _each(
    {
        "implies": r"\implies \Rightarrow \Longrightarrow \therefore ⇒ ⟹",
        "implied": r"\impliedby \Leftarrow \Longleftarrow ⇐",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        "and": r"\land",
        "or": r"\lor",
    }
)
SIGNS = _each(
    {
        "+": "+",
        "-": "- − –",
        "/": r"/ \div \slash",
        "·": r"\cdot \cdotp · ⋅",
        "×": r"\times ×",
        "*": r"* \ast \star ∗",
        "'": r"' \prime ′ ’",
        "⊤": r"\top \intercal ⊤",
        "†": r"\dagger \dag",
        "∞": r"\infty ∞",
        "∇": r"\nabla ∇",
        "…": r"\dots \ldots \cdots \dotsc \dotsb \dotsm \hdots \vdots \ddots …",
        "∀": r"\forall ∀",
        "∧": r"\wedge",
        "∨": r"\vee",
        "¬": r"\neg \lnot",
        "mod": r"\bmod \mod",
        "mid": r"\mid \parallel",
        ":": r": \colon \vcentcolon",
        **{mark: mark for mark in ",.;!"},
    }
)
OPENING = _each({"(": r"( \lparen", "[": r"[ \lbrack \llbracket", "{": r"\{ \lbrace", "<": r"\langle ⟨"})
OPENING |= _each({"⌊": r"\lfloor ⌊", "⌈": r"\lceil ⌈", "|": r"\lvert", "‖": r"\lVert"})
CLOSING = _each({"(": r") \rparen", "[": r"] \rbrack \rrbracket", "{": r"\} \rbrace", "<": r"\rangle ⟩"})
CLOSING |= _each({"⌊": r"\rfloor ⌋", "⌈": r"\rceil ⌉", "|": r"\rvert", "‖": r"\rVert"})
BARS = _each({"|": r"| \vert", "‖": r"\| \Vert ‖"})
SIZES = {f"\\{size}{side}": side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")}
SIZES |= {"\\left": "l", "\\mleft": "l", "\\right": "r", "\\mright": "r", "\\middle": "m"}
BREAKS = _each({"row": r"\\ \cr \newline", "&": "&", "gap": r"\quad \qquad \hfill"})

FUNCTIONS = _each(
    {
        **{name: name for name in words("exp sin cos tan sinh cosh tanh det rank diag logdet")},
        "log": "log ln",
        "atan": "arctan atan",
        "tr": "tr Tr trace Trace",
        "sign": "sign sgn",
    }
)
INDICATORS = ("1_bb", "I_bb", "I", "ind", "Ind")
BIG = {"sum", "prod", "max", "min", "sup", "inf", "argmin", "argmax"}
WORDS = {
    f"\\{name}": name
    for name in (*BIG, *words("exp log ln sin cos tan sinh cosh tanh arctan det Pr tr Tr int arg partial"))
}
WORDS |= {"∑": "sum", "∏": "prod", "∫": "int", "∂": "partial"}
# Words that are read only as part of something longer.
STRAY = {
    "partial": "\\partial is read only in \\frac{\\partial}{\\partial x}; a subdifferential is outside the notation",
    "arg": "\\arg is read only before \\min or \\max",
}
ACCENTS = _each({"hat": r"\hat \widehat", "tilde": r"\tilde \widetilde", "bar": r"\bar \overline \widebar"})
ACCENTS |= _each({"check": r"\check", "dot": r"\dot", "under": r"\underline", "frak": r"\mathfrak"})
ACCENTS |= _each({"cal": r"\mathcal \mathscr", "bb": r"\mathbb \mathbbm \mathds \Bbb"})
BOLD = frozenset(words(r"\mathbf \bm \boldsymbol \pmb \vec \Vec \mathbold \symbf"))
UPRIGHT = frozenset(words(r"\mathrm \operatorname \mathsf \mathit \mathtt \operatornamewithlimits"))
TEXT = frozenset(words(r"\text \textrm \textit \textbf \textsf \textsc \texttt \textup \textnormal \mbox \hbox \emph"))
SWITCHES = {"\\bf": "\\mathbf", "\\boldmath": "\\mathbf", "\\cal": "\\mathcal"}
SWITCHES |= dict.fromkeys(("\\rm", "\\sf", "\\it", "\\tt"), "\\mathrm")
FRACTIONS = _each({"frac": r"\frac \dfrac \tfrac \cfrac \mfrac \nicefrac \sfrac", "binom": r"\binom \dbinom \tbinom"})
SPLITTERS = {"\\over": "frac", "\\choose": "binom"}
MATRICES = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix"})
LAYOUTS = frozenset({"split", "aligned", "alignedat", "gathered", "multlined", "lgathered"})

COMMENTS = frozenset(words(r"\triangleright \rhd \blacktriangleright"))
SPACES = frozenset([*words(r"\, \; \: \! \> ~ \thinspace \enspace \enskip \medspace \thickspace"), "\\ ", "\\\n"])
# These print nothing that has a meaning.
SILENT = frozenset(
    words(
        r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \qedhere \qed "
        r"\par \relax \protect \xspace \allowbreak \nobreak \strut \mathstrut \small \footnotesize \scriptsize "
        r"\normalsize \tiny \large \begingroup \endgroup \delimsize \hline \negthinspace \negmedspace \IEEEnonumber "
        r"\IEEEyesnumber \/ \- \blacksquare \square \Box \nonscript \allowdisplaybreaks \displaybreak \numberthis "
        r"\mathopen \mathclose \IEEEeqnarraynumspace \footnotemark"
    )
)
SILENT_WITH_ARGUMENT = frozenset(
    words(
        r"\label \tag \phantom \hphantom \vphantom \vspace \color \footnote \noalign \stepcounter \refstepcounter "
        r"\marginpar \index"
    )
)
# These print their last argument, after so many others.
WRAPPERS = dict.fromkeys(
    words(
        r"\boxed \mathop \mathrel \mathbin \mathord \mathinner \smash \mathclap \mathllap \mathrlap \underbrace "
        r"\overbrace \underbracket \overbracket \shoveleft \shoveright \smashoperator \cancel \bcancel \mathnormal "
        r"\substack \eqalign \displaylines \ensurestackMath"
    ),
    0,
) | dict.fromkeys(("\\textcolor", "\\mathcolor"), 1)
OUTSIDE = _each(
    {
        "this kind of integral is outside the notation": r"\iint \oint",
        "limits are outside the notation": r"\lim \liminf \limsup",
        "sets are outside the notation": r"\cup \cap \bigcup \bigcap \setminus \backslash \emptyset \varnothing \#",
        "this stands for two formulas; write one with each sign": r"\pm \mp ±",
        "'there exists' is outside the notation": r"\exists",
        "this is a byte that is not UTF-8; save the file as UTF-8": "\ufffd",
        "this kind of product is outside the notation": r"\otimes \bigotimes \diamond \odot \circ \oplus \bullet",
    }
)
