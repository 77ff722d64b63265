"""Certified values of terms and long recursions, and asymptotic expansions. All of it works on core terms."""
