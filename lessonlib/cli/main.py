"""The command's arguments. Each subcommand is the function of its name in the module of its name."""

import argparse
import sys
from importlib import import_module
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="lessonlib", description="An interactive course on exponential weights.")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    refresh = command("refresh", "For authors: run notebooks again and save them in the form that is committed.")
    refresh.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: notebooks/*.ipynb")

    return top


def main(argv: list[str] | None = None) -> None:
    arguments = vars(parser().parse_args(argv))
    name = arguments.pop("command")
    run = getattr(import_module(f"lessonlib.cli.{name}"), name)  # only now, so that each loads only what it needs
    try:
        run(**arguments)
    except (OSError, ValueError) as error:
        sys.exit(f"lessonlib {name}: {error}")
