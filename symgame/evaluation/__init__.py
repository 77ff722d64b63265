"""One evaluator, and the three number systems that it runs on: floats, exact numbers with balls, and mpmath."""
