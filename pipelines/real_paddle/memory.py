"""How much memory one model may take."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> int:
    """Half of what the machine or its container has, in bytes. The other workers need the rest."""
    if sys.platform == "win32":  # Nothing enforces it there.
        return sys.maxsize
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            sizes.append(int(Path(path).read_text("ascii")))
    return min(sizes) // 2
