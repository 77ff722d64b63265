"""What the expander must know of LaTeX's own commands and environments."""

from __future__ import annotations

from symgame.notation.tex import symbols
from symgame.notation.tex.symbols import words

DISPLAYS = frozenset(
    name + star
    for name in words(
        "equation align alignat xalignat xxalignat flalign gather multline eqnarray displaymath IEEEeqnarray dmath "
        "dseries darray empheq numcases subnumcases subeqnarray"
    )
    for star in ("", "*")
)
# Papers and style files redefine these for their looks. They keep their meaning.
STRUCTURE = frozenset(
    words(
        r"\section \subsection \subsubsection \paragraph \subparagraph \chapter \part \appendix \label \ref \eqref "
        r"\\ \par \left \right \tag \item \proof \endproof \document \enddocument \maketitle \caption \footnote \cite "
        r"\tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge \Huge \relax"
    )
)
MATH_SHIFTS = frozenset(words(r"\[ \] \( \)"))
# These keep their meaning against a class or a style file only: an author may turn `\[` into a bracket.
LOOKS = MATH_SHIFTS.union(symbols.SWITCHES, symbols.SILENT, symbols.SILENT_WITH_ARGUMENT, symbols.TEXT, symbols.SIZES)
# Commands whose argument is set as text, also inside a formula.
TEXT_MODE = symbols.TEXT | frozenset(words(r"\tag \intertext \shortintertext \footnote \fbox \condition"))
# LaTeX's macros take so many arguments before these are expanded. `^`, `\sqrt` and `\overline` expand first.
ARGUMENTS = {
    **dict.fromkeys((*symbols.ACCENTS, *symbols.BOLD, *symbols.UPRIGHT, *TEXT_MODE), 1),
    **{name: skipped + 1 for name, skipped in symbols.WRAPPERS.items()},
    **dict.fromkeys(symbols.SILENT_WITH_ARGUMENT, 1),
    **dict.fromkeys((*symbols.FRACTIONS, "\\stackrel", "\\overset", "\\underset"), 2),
    **dict.fromkeys(words(r"\overline \mathop \mathrel \mathbin \mathord \mathinner \sqrt"), 0),
}
# symgame reads these, but LaTeX with the AMS packages does not define them.
_FROM_ELSEWHERE = words(
    r"\argmin \argmax \tr \Tr \lt \gt \widebar \mathbold \symbf \bm \mathbbm \mathds \mathscr \numberthis \coloneqq "
    r"\coloneq \eqqcolon \vcentcolon \nicefrac \sfrac \llbracket \rrbracket \lparen \rparen \mleft \mright \cancel "
    r"\bcancel \ensurestackMath \eqalign \hiderel \condition \colonequals \mfrac"
)
_TABLES = (
    *(symbols.LETTERS, symbols.WORDS, symbols.SIGNS, symbols.RELATIONS, symbols.CONNECTIVES, symbols.OPENING),
    *(symbols.CLOSING, symbols.BARS, symbols.SIZES, symbols.BREAKS, symbols.SWITCHES, symbols.SPLITTERS),
    *(symbols.SPACES, symbols.SILENT, symbols.OUTSIDE, ARGUMENTS, STRUCTURE, MATH_SHIFTS),
    words(r"\arcsin \arccos \cot \coth \sec \csc \deg \dim \gcd \hom \ker \lg \bmod \pmod \mod \Re \Im \P \S \L \O"),
    words(r"\aleph \hbar \wp \bot \angle \triangle \sharp \flat \natural \ast \star \models \vdash \bigvee \bigwedge"),
    words(r"\a \b \c \d \H \i \j \k \l \o \r \t \u \v \documentclass \pdfoutput"),
)
# The commands that are defined before a paper defines any.
STANDARD = frozenset(name for table in _TABLES for name in table).difference(_FROM_ELSEWHERE)

# Commands of LaTeX and of common packages, in terms of those that the expander has.
PRELUDE = r"""
\let\bgroup={ \let\egroup=} \let\sp=^ \let\sb=_ \def\@empty{} \def\empty{} \def\space{ }
\def\@firstofone#1{#1} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@gobble#1{} \def\@gobbletwo#1#2{}
\def\ensuremath{\if@math\expandafter\@firstofone\else\expandafter\@ensuredmath\fi} \def\@ensuredmath#1{\(#1\)}
\def\AtBeginDocument#1{#1} \def\mathchoice#1#2#3#4{#1} \def\texorpdfstring#1#2{#1} \def\lefteqn#1{#1}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \def\@nameuse#1{\csname#1\endcsname}
\let\csdef\@namedef \let\csuse\@nameuse \def\csgdef#1{\expandafter\gdef\csname#1\endcsname}
\def\NewCommandCopy#1#2{\let#1=#2} \let\RenewCommandCopy\NewCommandCopy \let\DeclareCommandCopy\NewCommandCopy
\let\LetLtxMacro\NewCommandCopy \def\@setfontsize#1#2#3{} \def\@ifstar#1{\@ifnextchar*{\@firstoftwo{#1}}}
\def\IfBooleanT#1#2{\IfBooleanTF{#1}{#2}{}} \def\IfBooleanF#1#2{\IfBooleanTF{#1}{}{#2}}
\def\IfValueTF#1#2#3{\IfNoValueTF{#1}{#3}{#2}} \def\IfValueT#1#2{\IfNoValueTF{#1}{}{#2}}
\def\IfNoValueF#1#2{\IfNoValueTF{#1}{}{#2}} \def\IfNoValueT#1#2{\IfNoValueTF{#1}{#2}{}} \let\IfValueF\IfNoValueT
\def\newboolean#1{\expandafter\newif\csname if#1\endcsname} \def\setboolean#1#2{\csname#1#2\endcsname}
\let\newbool\newboolean \let\setbool\setboolean \def\ifbool#1{\ifthenelse{\boolean{#1}}}
\def\provideboolean#1{\@ifundefined{if#1}{\newboolean{#1}}{}} \let\providebool\provideboolean
\def\booltrue#1{\setbool{#1}{true}} \def\boolfalse#1{\setbool{#1}{false}} \def\notbool#1#2#3{\ifbool{#1}{#3}{#2}}
\def\newtoggle#1{\newbool{toggle@#1}} \def\providetoggle#1{\providebool{toggle@#1}}
\def\settoggle#1{\setbool{toggle@#1}}
\def\toggletrue#1{\booltrue{toggle@#1}} \def\togglefalse#1{\boolfalse{toggle@#1}}
\def\iftoggle#1{\ifbool{toggle@#1}} \def\nottoggle#1{\notbool{toggle@#1}}
\def\ifundef#1{\ifthenelse{\isundefined{#1}}} \def\ifdef#1#2#3{\ifundef{#1}{#3}{#2}}
\let\ifcsundef\@ifundefined
\def\ifcsdef#1#2#3{\@ifundefined{#1}{#3}{#2}} \def\ifblank#1{\ifthenelse{\isempty{#1}}} \let\IfBlankTF\ifblank
\def\ifstrempty#1{\ifstrequal{#1}{}} \def\@ifpackageloaded#1{\ifthenelse{}} \let\@ifclassloaded\@ifpackageloaded
\def\InputIfFileExists#1#2{\IfFileExists{#1}{#2\input{#1}}} \def\DeclareOption#1#2{\ifthenelse{}{#2}{}}
\newcommand\todo[2][]{} \newcommand\pyc[2][]{} \def\hiderel#1{#1}
\def\gls#1{\csname gls@text@#1\endcsname} \let\glsentrytext\gls \def\glssymbol#1{\csname gls@symbol@#1\endcsname}
"""
_NORMS = r"\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert"
_BRAKET = r"\def\set#1{\{#1\}} \let\Set\set \def\braket#1{\langle#1\rangle} \let\Braket\braket"
_PHYSICS = (
    _NORMS
    + r"""
\DeclarePairedDelimiter\pqty() \DeclarePairedDelimiter\bqty[] \DeclarePairedDelimiter\Bqty\{\}
\let\vqty\abs \def\qty{\quantity}"""
)
PACKAGES = {"physics": _PHYSICS, "commath": _NORMS, "braket": _BRAKET}
FROM_TEX = ("glyphtounicode", "epsf", "xy", "amssym.def", "amssym")  # files that come with TeX, and define no formula
PICTURES = (".pgf", ".pdf_tex", ".eps_tex", ".pdf_t", ".pstex_t")  # drawn by a program; they hold no display
