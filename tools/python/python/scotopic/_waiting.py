"""Long calls run in a thread of their own, so that the caller's can show their progress and obey Ctrl-C."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from tqdm.auto import tqdm

from ._native import Progress

T = TypeVar("T")
# A quick call shows nothing.
_QUIET_SECONDS = 1.0
_GLANCE_SECONDS = 0.1


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def watch(what: str, work: Callable[[Progress], T]) -> T:
    """After Ctrl-C, work that looks at its progress stops. Other work runs to its end unseen."""
    progress, future = Progress(), Future[T]()
    if threading.current_thread() is not threading.main_thread():
        return work(progress)

    def run() -> None:
        try:
            future.set_result(work(progress))
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        if not wait([future], _QUIET_SECONDS).done:
            with tqdm(desc=what, disable=not _is_watched(), leave=False, bar_format="{desc}: {elapsed}") as bar:
                while not wait([future], _GLANCE_SECONDS).done:
                    bar.n, bar.total = progress.get()
                    bar.bar_format = "{l_bar}{bar}| {n}/{total} [{elapsed}]" if bar.total else "{desc}: {elapsed}"
                    bar.refresh()
        return future.result()
    finally:
        progress.stop()
