"""Closed forms: guess one, state the guess as a claim, check it, and report its status."""
