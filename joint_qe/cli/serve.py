"""Serve a model over HTTP, with a page for those who do not use a terminal.

The API key comes from the environment variable JOINT_QE_API_KEY, so that no list of processes shows it.

examples:
  joint-qe serve
  JOINT_QE_API_KEY=$(cat key.txt) joint-qe serve --model base --host 0.0.0.0 --port 8080
"""

import argparse
import gc
import os
import sys
from multiprocessing.pool import ThreadPool

from joint_qe.cli.flags import add_options
from joint_qe.cli.job_flags import add_rule_arguments
from joint_qe.cli.scorer_flags import add_scorer_arguments, choice_from
from joint_qe.errors import JointQeError
from joint_qe.options import ServerOptions, pick
from joint_qe.server import needing_server_extra

_BATCH_SIZE = 8
"""Rows that come together differ in length, so small batches waste less on padding."""
_SWITCH_SECONDS = 0.0002
"""While another thread parses a large file, each of a model's operations waits this long. Python's default is 0.005."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser.add_argument_group("server"), ServerOptions)
    add_scorer_arguments(parser, calibrated=True, batch_size=_BATCH_SIZE)
    add_rule_arguments(parser, for_files=False)


def run(args: argparse.Namespace) -> None:
    with needing_server_extra():
        from joint_qe.server.app import build_app
        from joint_qe.server.connections import address_of, http_server, listening
        from joint_qe.server.guard import is_loopback

    options, api_key = pick(ServerOptions, args), os.environ.get("JOINT_QE_API_KEY", "").strip() or None
    if not (api_key or options.no_api_key or is_loopback(options.host)):
        raise JointQeError(
            f"others can reach {options.host}; set JOINT_QE_API_KEY, or give --no-api-key to let them in"
        )
    # A thread that computes keeps its OpenMP threads until it ends, and idle ones beside the scoring thread's double
    # the latency. This pool's thread is a daemon, so Ctrl-C need not wait for a download.
    with ThreadPool(1) as loader:
        scorer = loader.apply(choice_from(args).load)
    scorer = scorer.with_calibration(args.calibration) if args.calibration else scorer
    scorer.score([], batch_size=args.batch_size)  # refuses a wrong size now, and not in each request
    listener = listening(options.host, options.port)
    print(f"serving at {address_of(options.host, listener)}", file=sys.stderr, flush=True)
    app = build_app(scorer, options, api_key, args.batch_size, args.rules)
    gc.freeze()  # or each full collection halts every request while it visits the libraries' objects
    sys.setswitchinterval(_SWITCH_SECONDS)
    http_server(app, options.read_timeout).run([listener])
