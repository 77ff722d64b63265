"""The rules for real functions: equations, the laws of logarithms, monotonicity, limits and ball arithmetic."""
