"""How a subject's process is started."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from aac_conformance.certify.adapters.target import Target
from aac_conformance.support.errors import CannotRun


class Launch(NamedTuple):
    argv: list[str]
    folder: Path | None
    env: dict[str, str]


def launch_command(target: Target) -> Launch:
    """The target's own command line. No shell runs it."""
    return launch(target, split_command(target.subject))


def launch_host(target: Target, *arguments: str) -> Launch:
    """host.py, in the interpreter that has the subject installed."""
    python = target.settings.get("python", sys.executable)
    return launch(target, [python, str(Path(__file__).with_name("host.py")), *arguments])


def split_command(command: str) -> list[str]:
    """No error repeats the command, which may hold a credential."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        # There a backslash is part of a path, and only double quotes group words.
        lexer.escape, lexer.quotes = "", '"'
    try:
        words = list(lexer)
    except ValueError as error:
        raise CannotRun(f"cannot split the command: {error}") from None
    if not words:
        raise CannotRun("the command is empty")
    if re.match(r"\w+=", words[0]):
        raise CannotRun("no shell runs the command, so it cannot start with NAME=VALUE; export the variable instead")
    return words


def launch(target: Target, argv: list[str]) -> Launch:
    env = {**os.environ, **target.env}
    if target.folder and not target.folder.is_dir():
        raise CannotRun(f"cannot run in {target.folder}: there is no such folder")
    return Launch([_located(argv[0], target.folder, env), *argv[1:]], target.folder, env)


def _located(program: str, folder: Path | None, env: dict[str, str]) -> str:
    """Windows would look beside our own interpreter before PATH, and take no relative path from the folder."""
    if os.path.dirname(program):
        return str((folder / program).absolute()) if folder else program
    found = shutil.which(program, path=env.get("PATH"))
    return found if found and os.path.isabs(found) else program
