"""Settings of the whole process: its environment, its signals and its garbage collector."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def variables_set(**values: str) -> Iterator[None]:
    saved = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in saved.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def safe_imports() -> AbstractContextManager[None]:
    """A new Python would import from the working folder first, and so run the project's code."""
    return variables_set(PYTHONSAFEPATH="1")


def collect_seldom() -> None:
    """Analysis makes many small objects that live as long as their file, and few cycles."""
    gc.freeze()
    gc.set_threshold(50_000, 50)


@contextmanager
def interruptible() -> Iterator[None]:
    """Signals that would end the tool at once raise KeyboardInterrupt, so that it cleans up."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [each for each in STOPS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in stops:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in stops:
            signal.signal(each, signal.SIG_DFL)
