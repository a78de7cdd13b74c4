"""`cohits queries`"""

import argparse
from pathlib import Path

from cohits.cli.common import label_prefix
from cohits.cli.output import exact_output
from cohits.errors import InputError
from cohits.explore import browser
from cohits.options import as_id


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = browser.names()
    parser.add_argument("name", nargs="?", choices=names, metavar="NAME", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--user", metavar="ID", help="write this reader's id in place of $user")
    parser.add_argument("--article", metavar="ID", help="write this article's id in place of $article")
    parser.add_argument("--style", action="store_true", help="print the style sheet instead")
    parser.add_argument("--output", type=Path, metavar="FOLDER", help="write the queries and the style sheet as files")


def run(args: argparse.Namespace) -> None:
    if args.style and (args.name or args.output):
        raise InputError("--style goes without a query's name or --output")
    prefix = label_prefix(args)
    values = {name: as_id(value) for name in ("user", "article") if (value := getattr(args, name)) is not None}
    queries = {name: browser.query(name, prefix, **values) for name in ([args.name] if args.name else browser.names())}
    if args.output:
        files = {f"{name}.cypher": text for name, text in queries.items()} | {"cohits.grass": browser.style(prefix)}
        args.output.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (args.output / name).write_text(text, "utf-8")
            print(args.output / name)
    else:
        exact_output().write(browser.style(prefix) if args.style else "\n".join(queries.values()))
