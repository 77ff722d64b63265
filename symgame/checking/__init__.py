"""From a claim to its verdict: the order of attempts, the worker processes, and the results."""
