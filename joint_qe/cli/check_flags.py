"""The flags that say which translations of a repository are checked, and how. Each outweighs the project file."""

import argparse
from dataclasses import replace
from pathlib import Path

from joint_qe.cli.flags import add_option, given, refuse_unused
from joint_qe.cli.input_flags import columns_from
from joint_qe.cli.scorer_flags import add_model_argument
from joint_qe.documents.projects.finding import find_translations
from joint_qe.documents.projects.found import Found, NamedFile
from joint_qe.jobs.checking.score_cache import ScoreCache
from joint_qe.jobs.checking.strings import StringChecker
from joint_qe.jobs.project import Project, load_project
from joint_qe.jobs.scorer_choice import ScorerChoice
from joint_qe.options import RuntimeOptions


def add_checker_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files")
    group.add_argument("paths", nargs="*", metavar="PATH", help="folders or files (default: the project's, else .)")
    group.add_argument("--project", metavar="FILE", help="default: the nearest joint-qe.toml or pyproject.toml")
    group.add_argument("--source-locale", metavar="LOCALE", help="default: what the files show, else en")
    group.add_argument("--exclude", action="append", metavar="GLOB", help="paths to leave out; it may be repeated")
    group.add_argument("--encoding", help="that of the files which do not state theirs (default: UTF-8)")
    group.add_argument("--lang", metavar="PAIR", help="that of a table, workbook or TMX that you name, such as en-de")
    group.add_argument(
        "--column", action="append", default=[], metavar="FIELD=HEADER", help="its headers, such as src=English"
    )
    group = parser.add_argument_group("rule checks")
    group.add_argument("--rules-only", action="store_true", help="load no model")
    group.add_argument("--glossary", action="append", metavar="FILE", help="terms, as CSV or TBX; it may be repeated")
    group.add_argument("--ignore-rules", metavar="IDS", help="rules to turn off, with commas between")
    group = parser.add_argument_group("model")
    add_model_argument(group)
    for name in ("precision", "no_cache", "cache_dir"):
        add_option(group, RuntimeOptions, name)
    group.add_argument("--batch-size", type=int, metavar="N", help="strings (default: as many as fill a batch)")
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")


def project_from(args: argparse.Namespace) -> Project:
    return load_project(args.project, next(iter(args.paths), "."))


def found_from(args: argparse.Namespace, project: Project, are_changed: bool = False) -> Found:
    search = replace(
        project.search, **given(args, ["source_locale", "encoding", "lang"]), columns=columns_from(args)[0]
    )
    search = replace(search, exclude=(*search.exclude, *(args.exclude or ())))
    if are_changed:
        folders = [Path(path).resolve() for path in project.paths] if project.paths != Project.paths else None
        inside = [path for path in args.paths if not folders or any(map(Path(path).resolve().is_relative_to, folders))]
        return find_translations(inside, search) if inside else Found()
    found = find_translations(args.paths or project.paths, search)
    if found.translations and not any(isinstance(each, NamedFile) for each in found.translations):
        refuse_unused(
            args, ["lang", "column"], "no table, workbook or TMX is named, and other files are paired by locale"
        )
    return found


def checker_from(args: argparse.Namespace, project: Project, default_model: str | None = None) -> StringChecker:
    if args.rules_only:
        refuse_unused(args, ["model", "precision", "device"], "--rules-only loads no model")
    settings = given(args, ["device", "precision"]) | {"cache": False if args.no_cache else args.cache_dir or True}
    return StringChecker(
        None if args.rules_only else ScorerChoice(args.model or project.model or default_model, settings=settings),
        glossaries=args.glossary or project.glossaries,
        ignore_rules=[*project.ignore_rules, *(args.ignore_rules or "").replace(",", " ").split()],
        empty_falls_back=project.empty_falls_back,
        cache=None if args.no_cache or args.rules_only else ScoreCache(args.cache_dir),
        batch_size=args.batch_size,
    )
