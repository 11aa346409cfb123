"""Scratch copies of the project, for the tests and benchmarks that install or clone it."""

import shutil
import subprocess

from jupyterlab_harness import REPOSITORY

SHIPPED = ["pyproject.toml", "README.md", ".gitignore", "binder", "docs", "lessonlib", "notebooks"]


def run(*command, **options):
    """The command's output. A failure shows all that it printed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def commit_all(repository, message):
    run("git", "add", ".", cwd=repository)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "-m", message, cwd=repository)


def repository_copy(folder):
    """A git repository of the files as they stand now, committed or not."""
    run("git", "init", "--initial-branch=main", folder)
    for name in SHIPPED:
        copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
        copy(REPOSITORY / name, folder / name)
    commit_all(folder, "The course")
    return folder
