"""The server on loopback, and its page in headless Chromium."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect

from joint_qe import Scorer, Segment
from joint_qe.options import ServerOptions
from joint_qe.server.app import build_app
from joint_qe.server.batching import Batcher

import tiny

ROWS = [{"src": row["src"], "mt": row["mt"]} for row in tiny.labelled_rows(40)]
SCRIPT = "<script>document.title = top.document.title = 1</script>"
JOB = f"""<xliff version="1.2"><file source-language="en" target-language="de"><body>
<trans-unit id="1"><source>the dog 31</source><target>die nicht Hund 13</target></trans-unit>
<trans-unit id="2"><source>water</source><target><![CDATA[{SCRIPT}]]></target></trans-unit></body></file></xliff>"""


@pytest.fixture(scope="module")
def scorer(tiny_release):
    return Scorer.load(tiny_release / "base-v1", precision="fp32")


@contextmanager
def serving(scorer, key=None, **options):
    server = uvicorn.Server(uvicorn.Config(build_app(scorer, ServerOptions(**options), key), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client(scorer):
    with serving(scorer, max_rows=50, max_body_mb=0.2) as client:
        yield client


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_concurrent_answers_equal_the_scorers_and_a_bad_row_harms_no_other(client, scorer):
    bodies = [{"rows": [row]} for row in ROWS] + [{"rows": [ROWS[0], {"src": "a", "mt": "b", "lang": "german"}]}]
    with ThreadPoolExecutor(16) as pool:
        *answers, bad = pool.map(lambda body: client.post("/v1/score", json=body), bodies)
    assert (bad.status_code, bad.json()["error"][:32]) == (422, "rows[1]: 'german' is not a langu")
    for answer, expected in zip(answers, scorer.score(ROWS), strict=True):
        (row,) = answer.json()["rows"]
        assert (row["score"], row.keys()) == (pytest.approx(expected.score, abs=1e-3), expected.to_dict().keys())


def test_rerank_chooses_and_rules_run_on_request(client):
    candidates = ["the dog", "die nicht nicht", "die Hund", "die Hund"]
    (choice,) = client.post("/v1/rerank", json={"rows": [{"src": "the dog", "candidates": candidates}]}).json()["rows"]
    assert (choice["best"], choice["tied"], len(choice["candidates"])) == (2, 2, 4)
    (row,) = client.post("/v1/score", json={"rows": [{"src": "a {0}", "mt": "b"}], "rules": True}).json()["rows"]
    assert [finding["rule"] for finding in row["findings"]] == ["placeholder"]


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (json.dumps({"rows": [ROWS[0], {"src": "a", "mt": 1}]}), 422, "rows[1].mt: "),
        (json.dumps({"rows": [{"src": "a", "mt": "\ud800"}]}), 422, "rows[0]"),
        ("{", 422, "JSON"),
        (json.dumps({"rows": ROWS * 2}), 413, "limit of 50 rows"),
        (" " * 200_001, 413, "limit of 0.2 MB"),
        ([b" " * 150_000] * 2, 413, "limit of 0.2 MB"),
    ],
    ids=["type", "surrogate", "syntax", "rows", "length", "chunks"],
)
def test_a_refusal_says_why(client, content, status, message):
    body = iter(content) if isinstance(content, list) else content
    answer = client.post("/v1/score", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, message in answer.json()["error"]) == (status, True)


def test_a_file_comes_back_as_score_writes_it(client, cli, files, tiny_release):
    (files / "job.xlf").write_text(JOB)
    cli("score", "-i", "job.xlf", "--model", tiny_release / "base-v1", "--precision", "fp32", "-o", "out.xlf")
    answer = client.post("/v1/check", files={"file": ("../job.xlf", JOB)})
    assert answer.content == (files / "out.xlf").read_bytes()
    assert answer.headers["content-disposition"].endswith("''job.checked.xlf")
    assert client.post("/v1/check", files={"file": ("a.xlf", JOB[:90])}).json()["error"].startswith("a.xlf, line 2: ")
    table = client.post("/v1/check", files={"file": ("de.txt", "=Hund\n"), "source": ("en.txt", "dog\n")})
    assert table.text.endswith(",dog,'=Hund\r\n")


def test_health_metrics_and_the_description(client):
    client.post("/v1/score", json={"rows": ROWS[:1]})
    assert [client.get(path).status_code for path in ("/health", "/ready")] == [200, 200]
    assert 'joint_qe_requests_total{route="/v1/score",status="200"}' in client.get("/metrics").text
    assert {"/v1/score", "/v1/rerank", "/v1/check"} <= client.get("/openapi.json").json()["paths"].keys()


def test_without_a_key_only_its_own_page_is_answered(client):
    for headers in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
        assert client.post("/v1/score", json={"rows": []}, headers=headers).status_code == 403


def test_a_key_guards_the_work_and_is_required_beyond_loopback(scorer, cli, monkeypatch):
    with serving(scorer, "secret") as client:
        keys = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer secret"}]
        assert [client.post("/v1/score", json={"rows": []}, headers=key).status_code for key in keys] == [401, 401, 200]
        assert [client.get(path).status_code for path in ("/health", "/metrics")] == [200, 401]
    monkeypatch.delenv("JOINT_QE_API_KEY", raising=False)
    assert "set JOINT_QE_API_KEY" in cli("serve", "--host", "0.0.0.0", "--model", "nowhere")[2]


def test_a_full_queue_answers_429(scorer):
    with serving(scorer, max_queue=1) as client, ThreadPoolExecutor(1) as pool:
        with scorer._lock:
            waiting = pool.submit(client.post, "/v1/score", json={"rows": ROWS * 2})
            wait_until(lambda: "joint_qe_waiting_rows 48" in client.get("/metrics").text)
            refused = client.post("/v1/score", json={"rows": ROWS[:1]})
        assert (refused.status_code, refused.headers["retry-after"], waiting.result().status_code) == (429, "1", 200)


def test_a_large_job_does_not_starve_a_small_one(scorer):
    batcher, seen = Batcher(scorer, 2), []
    with scorer._lock:
        large, small = (batcher.submit([Segment(**row) for row in rows]) for rows in (ROWS * 3, ROWS[:2]))
        small.result.add_done_callback(lambda _: seen.append(len(large.done)))
    batcher.close()
    assert (seen[0] <= 16, len(large.result.result())) == (True, 120)


def test_sigterm_lets_a_request_finish_and_no_text_is_logged(tiny_release):
    command = [sys.executable, "-m", "joint_qe", "serve", "--port", "0", "--model", tiny_release / "base-v1"]
    environment = {name: value for name, value in os.environ.items() if name != "JOINT_QE_API_KEY"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("serving at")).split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client, ThreadPoolExecutor(1) as pool:
                client.post("/v1/score", json={"rows": [{"src": "private", "mt": "private", "lang": "private"}]})
                rows = [{"src": f"private {n}", "mt": "Hund"} for n in range(3000)]
                answer = pool.submit(client.post, "/v1/score", json={"rows": rows})
                wait_until(lambda: "joint_qe_waiting_rows 0.0" not in client.get("/metrics").text)
                process.send_signal(signal.SIGTERM)
                assert len(answer.result().json()["rows"]) == 3000
            assert "private" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_the_page_takes_a_dropped_file_and_a_pasted_pair(client, browser):
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(str(client.base_url))
        transfer = page.evaluate_handle(
            "job => { const t = new DataTransfer(); t.items.add(new File([job], 'job.xlf')); return t; }", JOB
        )
        page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
        report = page.frame_locator("#report")
        expect(report.locator("#rows .mt .marked", has_text="nicht")).to_be_visible(timeout=60_000)
        expect(report.locator("#rows .mt", has_text="script")).to_have_text(SCRIPT)
        with page.expect_download() as download:
            page.click("#download")
        assert download.value.suggested_filename == "job.checked.xlf"
        assert "number: 13 differs" in download.value.path().read_text()

        page.fill("#src", "water")
        page.fill("#mt", "Wasser")
        page.click("#check")
        expect(report.locator("#rows .mt")).to_have_text(["Wasser"], timeout=60_000)
        page.set_input_files("#file", {"name": "a.xlf", "mimeType": "text/xml", "buffer": b"<"})
        expect(page.locator("#status.error")).to_contain_text("a.xlf, line 1: broken XML")
        assert page.title().startswith("joint-qe")
        assert all(url.startswith((str(client.base_url), "data:", "blob:")) for url in requests)
