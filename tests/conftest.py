import gc
import os
import shutil
from collections import Counter
from functools import cache

import pytest
from hypothesis import settings

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", TRANSFORMERS_VERBOSITY="error")

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]

gc.set_threshold(50_000)  # imports and hydra make objects by the million

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Whole files go to two workers in this order. DeepSpeed's few tests take longest, and must not come last."""
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: (item.path.name != "test_deepspeed.py", -sizes[item.path]))


def pytest_collection_finish():
    """The libraries' millions of objects would make each full garbage collection take half a second."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_trace_cache(tmp_path_factory):
    os.environ["JOINT_QE_CACHE"] = str(tmp_path_factory.mktemp("trace-cache"))


@pytest.fixture(scope="session")
def nmt(tmp_path_factory):
    """Gives the folder of a family's tiny model."""
    import tiny

    return cache(lambda family, layers=2: tiny.make_nmt(family, tmp_path_factory.mktemp(family), layers))


@pytest.fixture(scope="session")
def xlmr(tmp_path_factory):
    import tiny

    return tiny.make_xlmr(tmp_path_factory.mktemp("xlmr"))


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    import tiny

    rows = {"train": tiny.labelled_rows(150), "valid": tiny.labelled_rows(40, 1), "test": tiny.labelled_rows(9, 2)}
    return tiny.prepare(tmp_path_factory.mktemp("toy"), rows)


@pytest.fixture(scope="session")
def saved_model(tmp_path_factory, nmt, xlmr):
    """A model folder with every head and two views. Its weights are random."""
    import tiny

    return tiny.save(
        tiny.joint_model(xlmr, nmt=nmt("fairseq_bpe"), reverse_nmt=nmt("t5")), tmp_path_factory.mktemp("m")
    )


@pytest.fixture(scope="session")
def tiny_release(tmp_path_factory, xlmr):
    """Stands for the package's folder of models. Its one model was trained as the real ones are."""
    import tiny

    return tiny.ship(tmp_path_factory.mktemp("release"), xlmr)


@pytest.fixture
def shipped(tiny_release, monkeypatch):
    monkeypatch.setattr("joint_qe.store.shipped.SHIPPED", tiny_release)
    return tiny_release / "base-v1"


@pytest.fixture
def lenient(shipped, monkeypatch):
    """The tiny model's scores and errors mean nothing, so with this only rules and flags send a row to review."""
    monkeypatch.setattr("joint_qe.decisions.policy._by_errors", lambda _: None)
    monkeypatch.setattr("joint_qe.decisions.policy._by_score", lambda *_: ("accept", "score: reaches the threshold"))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
        yield playwright.chromium.launch(executable_path=next(found, None), args=QUIET)


@pytest.fixture
def cli(capsys):
    """Runs joint-qe in this process, and gives its status, output and error output."""
    from joint_qe.cli import main

    def run(*args):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def logged_cli(cli):
    """As `cli`, with the rows' own log-probabilities as their scores, so that no model runs."""
    return lambda *args: cli(*args, "--model", "untrained")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A working directory with sources, a system's translations, and a system that copies."""
    import tiny

    monkeypatch.chdir(tmp_path)
    for name, side in (("src", 0), ("a.de", 1), ("b.de", 0)):
        (tmp_path / name).write_text("".join(pair[side] + "\n" for pair in tiny.PAIRS))
    return tmp_path


@pytest.fixture
def untrained(nmt):
    return ["--lang", "en-de", "--nmt", nmt("t5"), "--passes", 2, "--precision", "fp32"]
