import runpy

from commands import ROOT


def test_the_page_shows_the_committed_runs():
    rewritten = runpy.run_path(str(ROOT / "scripts/results_page.py"))["rewritten"]
    page = (ROOT / "docs/results.md").read_text()
    runs = list((ROOT / "results").glob("*/*/seed-*/result.json"))
    assert runs
    assert all(f"| {run.parts[-3]} |" in page for run in runs)
    assert rewritten(page, ROOT / "results") == page, "run scripts/results_page.py"
