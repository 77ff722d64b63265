import os
import re
import shutil
import subprocess
from math import inf, nan

import pytest

from symgame.checking.results import Curve
from symgame.report.outcomes import outcome_tree
from symgame.report.plot import BOTTOM, TOP, plot
from tests.labelled import symgame

CLAIMS = """
claim holds
let x: real
show x^2 >= 0
claim fails
let x: real
show exp(x) <= 1 + x + x^2/2
claim hostile
show "</pre><script>document.title = 'taken'</script>"
"""
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    source = folder / "<img src=x>.claims"
    source.write_text(CLAIMS)
    assert symgame("check", source, "--report", folder / "report.html").returncode == 2
    return folder / "report.html"


def test_the_page_stands_alone_and_keeps_text_as_text(report):
    page = report.read_text(encoding="utf-8")
    assert page.index("<b>fails</b>") < page.index("<b>holds</b>")
    assert "<script" not in page and "&lt;img src=x&gt;" in page
    assert page.count("<svg") == 1 and "<img" not in page
    assert sorted(path.name for path in report.parent.iterdir()) == ["<img src=x>.claims", "report.html"]


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_a_browser_typesets_it(report, tmp_path):
    """A probe is added, in place of the policy that forbids scripts, to measure what the browser drew."""
    probe = """<script>addEventListener("load", () => { document.title = [
        document.querySelector("mfrac").getBoundingClientRect().height > 20,
        document.querySelectorAll("svg").length, document.querySelector("svg .left").getBBox().width > 100,
        document.documentElement.scrollWidth <= innerWidth].join() })</script>"""
    probed = tmp_path / "probed.html"
    probed.write_text(re.sub(r"<meta http-equiv[^>]*>", lambda _: probe, report.read_text(encoding="utf-8")), "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *flags.split(), "--disable-component-update", *root, f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run([*command, "--dump-dom", probed.as_uri()], capture_output=True, text=True, timeout=120)
    assert "<title>true,1,true,true</title>" in shown.stdout


def test_a_report_that_cannot_be_written_loses_no_verdict_and_no_file(tmp_path):
    source = tmp_path / "a.claims"
    source.write_text("show 1 < 2")
    for target in (tmp_path / "absent" / "r.html", source):
        run = symgame("check", source, "--report", target)
        assert run.returncode == 2 and "1 proved" in run.stdout and "cannot write the report" in run.stderr
    assert source.read_text() == "show 1 < 2"


@pytest.mark.parametrize(
    "left", [(0.0, 1.0, nan, 4.0), (1e-320, 2e-320, 0.0, 0.0), (1e299, -1e299, inf, 0.0), (1.0, 1 + 1e-15, 1.0, 1.0)]
)
def test_a_plot_stays_in_its_frame_with_distinct_labels(left):
    svg = plot(Curve("<x>", (0.0, 0.5, 1.0, 1.5), left, left[::-1], 0.5))
    lines = re.findall(r'class="left" d="M([^"]*)"', svg)[:-1]  # the last is the key
    heights = [float(y) for line in lines for y in line.split()[1::2]]
    assert len(heights) == sum(abs(y) < inf for y in left) and all(TOP <= y <= BOTTOM for y in heights)
    labels = re.findall(r'class="y"[^>]*>([^<]*)', svg)
    assert len(set(labels)) == len(labels) >= 2 and "&lt;x&gt;" in svg


def test_a_table_of_outcomes_is_drawn_as_a_tree():
    point = {
        "probability by outcome": ["1/2", "1/4", "1/4"],
        "X<b> by outcome": [[5], [6], [7]],
        "outcomes that look alike at time 1": [[1, 3], [2]],
        "the outcome at fault": 3,
    }
    markup = outcome_tree(point)
    assert re.findall(r"<td>\[(\d)\]</td>", markup) == ["5", "7", "6"]  # those that look alike stand together
    assert markup.count("L") == 2 + 3 and '<tr class="fault"><td>3</td>' in markup and "<b>" not in markup
    assert not outcome_tree({"x": 1})
