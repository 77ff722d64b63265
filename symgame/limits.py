"""The stated limits on input. Each is far above what a paper needs; past it, symgame refuses at once."""

MAX_FILE_BYTES = 20_000_000
MAX_NESTING = 40  # brackets, calls and powers inside one another, in one statement
MAX_DEPTH = 150  # of a term, once its `def`s are written out
MAX_DIGITS = 4000  # of a number as typed
MAX_SIZE = 1000  # rows or columns, where the size is a number
MAX_RANGE = 10**7  # terms that are evaluated in one sum or recursion; a longer one can still be proved
MAX_CALLS = 5_000  # distinct calls of `def` functions in one claim
MAX_MACRO_CALLS = 2_000  # expansions that one call of a LaTeX macro sets off
MAX_EXPANSION = 2_000_000  # tokens that the macros and files of one paper make
MAX_READINGS = 200  # attempts at one side of a LaTeX formula, where it can be read in several ways
