"""Proof search. It guesses; the kernel checks."""
