"""The trusted part: the only code that makes a `Theorem`, a `Reduction` or a `Witness`."""
