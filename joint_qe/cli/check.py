"""Check every translation in a repository. The exit status is 1 for findings, and 2 if the check could not be done.

examples:
  joint-qe check .
  joint-qe check app/src/main/res --rules-only
  joint-qe check . --fail-on review -o findings.sarif
  joint-qe check . --approve
  joint-qe check . --approve --only locales/de.json:52
"""

import argparse
import os
import sys
from contextlib import closing

from joint_qe.cli.check_flags import add_checker_arguments, checker_from, found_from, project_from
from joint_qe.cli.flags import refuse_unused
from joint_qe.cli.printing import say, while_read
from joint_qe.decisions.approvals import FILE_NAME
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import STDOUT, check_outputs, writing_file
from joint_qe.jobs.checking.approving import Selection
from joint_qe.jobs.checking.run import FAIL_ON, Check
from joint_qe.jobs.checking.strings import StringChecker
from joint_qe.jobs.checking.summary import counted, found_lines, result_lines
from joint_qe.outputs.ci.problems import MOST_LISTED, Problems
from joint_qe.outputs.ci.registry import CHECK_OUTPUTS, format_of_name

COMMIT_MODEL = "small"
"""A commit hook has seconds."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checker_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="with it, standard output still gets the text")
    group.add_argument("--format", choices=CHECK_OUTPUTS, help="default: by the output's name, else text")
    group.add_argument("--all-warnings", action="store_true", help=f"a log otherwise lists {MOST_LISTED} of each rule")
    group.add_argument(
        "--fail-on",
        choices=FAIL_ON,
        help="review adds the model's doubts to the errors, and warning adds every finding (default: error)",
    )
    meaning = (
        "the paths are a commit's files: skip those that are not the project's translations, "
        f"and use {COMMIT_MODEL} as the default model"
    )
    group.add_argument("--changed", action="store_true", help=meaning)
    group = parser.add_argument_group("approvals")
    group.add_argument("--approve", action="store_true", help="record the findings, but for the rules' errors")
    group.add_argument("--approve-errors", action="store_true", help="with --approve, record those errors too")
    group.add_argument(
        "--only",
        action="append",
        metavar="WHAT",
        help="approve only a rule, a FILE:LINE or a FILE:KEY; it may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    if not args.approve:
        refuse_unused(args, ["approve_errors", "only"], "nothing is approved without --approve")
    if args.changed and not args.paths:
        raise JointQeError("--changed needs the commit's files; give those that git diff --cached --name-only lists")
    path = None if args.output in STDOUT else args.output
    format = args.format or format_of_name(path)
    if format == "html" and not path:
        raise JointQeError("html is not for a log; give -o, such as -o report.html")
    if path and os.path.basename(path) == FILE_NAME:
        raise JointQeError(f"{path} is the name of the approvals file, which would be lost; choose another output")
    project, approving = project_from(args), Selection(args.only or (), args.approve_errors) if args.approve else None
    checker = checker_from(args, project, COMMIT_MODEL if args.changed else None)
    found = found_from(args, project, args.changed)
    inputs = [file for translation in found.translations for file in (translation.path, *translation.sources)]
    check_outputs([path], [*inputs, *(args.glossary or project.glossaries), project.file])
    say(() if args.quiet else found_lines(found))

    fail_on, keeps_verdicts = args.fail_on or project.fail_on or "error", CHECK_OUTPUTS[format].needs_verdicts
    check = Check(found, checker, fail_on, approving, keeps_verdicts)
    with closing(check.problems) as problems:
        check.run(progress=not args.quiet)
        if not (problems.files.total() or problems.failures or args.changed):
            say(f"{problem.file}: {problem.message}" for problem in problems)
            places = " ".join(args.paths or project.paths)
            raise JointQeError(f"found no translated strings in {places}; check the path, or give --source-locale")
        approved = _saved(approving, checker) if approving else []
        _write(problems, path, format, None if args.all_warnings else MOST_LISTED)
        say([*approved, *(() if args.quiet else result_lines(checker, problems))])
        return int(problems.failures > 0)


def _saved(approving: Selection, checker: StringChecker) -> list[str]:
    approving.check_all_used()
    written = " and ".join(map(os.path.relpath, checker.approvals.save()))
    lines = [f"approved {counted(approving.approved, 'finding')}" + f"; commit {written}" * bool(written)]
    if approving.errors_left:
        lines.append(
            f"left out {counted(approving.errors_left, 'error')} of the rules, which --approve-errors approves"
        )
    return lines


def _write(problems: Problems, path: str | None, format: str, most: int | None) -> None:
    if path:
        with while_read(sys.stdout), writing_file(path) as stream:
            CHECK_OUTPUTS[format].write(stream, problems, None)
    with while_read(sys.stdout), writing_file(None) as stream:
        CHECK_OUTPUTS["text" if path else format].write(stream, problems, most)
