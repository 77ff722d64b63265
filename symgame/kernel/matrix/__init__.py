"""The rules for matrices of any size: `words` expands and rewrites, and `derivation` keeps what is known."""
