"""Jobs for test_peer.py. Like any job's file, this imports nothing of minigraph."""

import os
import signal
import sys
import time
from pathlib import Path

_remembered = []


def echo(value):
    return value


def call(function):
    return function()


def remember(value):
    _remembered.append(value)
    return _remembered


def fail(message):
    raise KeyError(message)


def unsendable():
    return sys


def noisy(value):
    print("from Python")
    for descriptor in (1, 2):
        os.write(descriptor, b"\x80\xff\n" * 100_000)
    return value, sys.stdin.read()


def die(last_words):
    print(last_words, file=sys.stderr)
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def die_if_damaged():
    return die("damaged") if "damage" in _remembered else "fine"


def leave(status):
    sys.exit(status)


def hang():
    time.sleep(60)


def surroundings():
    return os.getpid(), Path.cwd(), os.environ.get("COLOUR"), list(sys.modules), sys.path
