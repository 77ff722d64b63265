CLAIMS = """
let x: real
claim square
show x^2 >= 0
claim erratum
show x^2 > 0
expect refuted
claim typo
show x + x = 3*x
claim unreadable
show y = 0
"""


def test_each_claim_is_a_test(pytester):
    pytester.makefile(".claims", paper=CLAIMS)
    run = pytester.runpytest_subprocess()
    run.assert_outcomes(passed=2, failed=2)
    run.stdout.fnmatch_lines(["*typo: refuted", "*at x = 1", "*try: show*", "*paper.claims:10:6: error: y is not*"])
    pytester.runpytest_subprocess("--lf").assert_outcomes(failed=2)
    pytester.runpytest_subprocess("-k", "square or erratum", "-n", "2").assert_outcomes(passed=2)
