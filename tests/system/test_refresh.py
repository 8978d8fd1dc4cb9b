"""docs/refresh.py, which rewrites the manual's printed outputs and retakes its screenshots."""

import os
import runpy

import pytest
from matplotlib.image import imread

from commands import ROOT, blocks

refresh = runpy.run_path(ROOT / "docs/refresh.py")["main"]


def shown(code, language="sh", mark="<!--output-->", output="stale\n"):
    return f"```{language}\n{code}\n```\n\nSome prose.\n\n{mark}\n```text\n{output}```\n\n"


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.md"


@pytest.fixture
def tiny_default(shipped, tmp_path, monkeypatch):
    """The script's commands are new processes, which no patch of this one reaches."""
    patch = f"import pathlib, joint_qe.store.shipped as s; s.SHIPPED = pathlib.Path({str(shipped.parent)!r})"
    (tmp_path / "sitecustomize.py").write_text(patch)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def test_only_marked_blocks_are_rewritten_and_check_writes_nothing(page, capsys):
    both = "import sys; print('one'); print('two', file=sys.stderr); print('three')"
    bar = "import tqdm; list(tqdm.trange(3)); print('done')"
    cases = [
        (both, "python", "<!--output-->", "one\ntwo\nthree\n"),
        (both, "python", "<!-- stdout -->", "one\nthree\n"),
        (bar, "python", "<!--output-->", "done\n"),
        ("mv examples/mt.de moved\nwc -l < moved", "sh", "<!--output-->", "6\n"),
        ("ls", "bash", "<!--output-->", "examples\nmoved\n"),
        ("false", "sh", "", "stale\n"),
    ]
    page.write_text(stale := "".join(shown(*case[:3]) for case in cases))
    assert refresh([str(page), "--check"]) == 1
    assert "-stale\n+6\n" in capsys.readouterr().out
    assert page.read_text() == stale

    assert refresh([str(page)]) == 0
    assert page.read_text() == "".join(shown(*case) for case in cases)
    assert refresh([str(page), "--check"]) == 0
    assert (ROOT / "examples/mt.de").exists()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (shown("joint-qe score -i absent.csv\necho done"), "absent.csv"),
        (shown("joint-qe check absent --rules-only", mark="<!--stdout-->"), "joint-qe: error"),
        (shown("a,b", "csv"), "line 18: a mark belongs"),
        ("<!--output-->\nProse.\n", "no block after it"),
    ],
    ids=["a command fails", "check cannot run", "no command above", "no block below"],
)
def test_a_page_with_a_fault_stays_as_it_was(page, capsys, text, fault):
    page.write_text(stale := shown("echo fresh") + text)
    assert refresh([str(page)]) == 2
    assert fault in capsys.readouterr().err
    assert page.read_text() == stale


def test_the_default_model_gives_the_outputs_and_the_pictures(page, tiny_default, cli):
    command = "check examples/job.xlf --glossary examples/terms.csv"
    page.write_text(shown(f"joint-qe {command}"))
    pictures = [page.with_name(name) for name in ("report.png", "review.png")]
    assert refresh([*map(str, [page, *pictures])]) == 0

    (output,) = blocks(page, "text")
    assert "examples/job.xlf:19: error number: 41 differs from the source's 14" in output
    _, _, error = cli("score", "-s", ROOT / "examples/source.en", "-t", ROOT / "examples/mt.de")
    assert error.splitlines()[-1] in output  # the tiny model's signature
    for picture in map(imread, pictures):
        red = (picture[..., 0] > 0.5) & (picture[..., 1] < 0.2)  # the colour of a rule's error
        assert picture.shape[1] == 1200
        assert red.sum() > 100
