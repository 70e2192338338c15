"""Runs a program for a test written in Python."""

import subprocess


def attempt(*command, stdin=None, env=None):
    words = [str(word) for word in command]
    return subprocess.run(words, input=stdin, env=env, capture_output=True, timeout=300)


def run(*command, **options):
    """The standard output of a command that must succeed."""
    result = attempt(*command, **options)
    assert result.returncode == 0, (command, result.returncode, result.stderr[-3000:])
    return result.stdout


def assert_same(ours, theirs, context):
    for number, pair in enumerate(zip(ours.splitlines(), theirs.splitlines()), 1):
        assert pair[0] == pair[1], f"{context}, line {number}:\n{pair[0]}\n{pair[1]}"
    assert ours == theirs, f"{context}: {len(ours)} bytes against {len(theirs)}"
