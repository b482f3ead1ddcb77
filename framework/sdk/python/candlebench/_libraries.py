"""Settings that numerical libraries keep for the whole process."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np


def limit_threads(threads: int) -> None:
    """Size the pools of BLAS, OpenMP and PyTorch. Without threadpoolctl the first two stay as they started."""
    with suppress(ImportError):
        import threadpoolctl

        threadpoolctl.threadpool_limits(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


@contextmanager
def threads_restored() -> Iterator[None]:
    """Undo any `limit_threads` afterwards, in a process that is the user's own."""
    with ExitStack() as undo:
        with suppress(ImportError):
            import threadpoolctl

            undo.callback(threadpoolctl.threadpool_limits().restore_original_limits)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_num_threads, torch.get_num_threads())
        yield


def seed_globals(seed: int) -> None:
    """Seed the generators that libraries use when they are given none."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
