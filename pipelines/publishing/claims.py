"""Take an output or report folder for one job, and clear up after the jobs that broke off in it."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from pipelines.publishing.ledger import LEDGER
from pipelines.publishing.transaction import JOURNAL_SUFFIX, recover
from pipelines.storage import STAGING, Storage, paths, with_retries
from pipelines.storage.local import prune
from pipelines.storage.lock import locked
from pipelines.storage.store import Kind
from pirlib import ConfigError

_LOCK = "lock"


@contextmanager
def claimed(storage: Storage, root: str) -> Iterator[None]:
    """Fail now if `root` cannot be written. A local folder is also kept from other jobs while the block runs."""
    staging = paths.join(root, STAGING)
    with ExitStack() as stack:
        if paths.scheme(root):
            with_retries(partial(storage.put, b"", paths.join(staging, "probe"), root))
        else:
            if os.path.isfile(root):
                raise ConfigError(f"{root} is a file; name a folder")
            for own in filter(os.path.islink, (staging, paths.join(root, LEDGER))):
                raise OSError(errno.ELOOP, "this is a link, and nothing is written through links", own)
            if not os.path.exists(root):
                stack.callback(prune, root)
            os.makedirs(staging, exist_ok=True)
            stack.callback(prune, staging)
            try:
                stack.enter_context(locked(paths.join(staging, _LOCK)))
            except BlockingIOError:
                raise ConfigError(f"another job is writing to {root}; wait for it, or name another folder") from None
            _check_renaming(staging)
        with_retries(partial(tidy, storage, root))
        yield


def tidy(storage: Storage, root: str) -> None:
    """Undo the swaps that broke off, and remove what was staged. Only for when no worker is writing below `root`."""
    staging = paths.join(root, STAGING)
    names = [e.name for e in storage.entries_if_any(staging) if e.kind is not Kind.FOLDER and e.name != _LOCK]
    for name in names:
        if name.endswith(JOURNAL_SUFFIX):
            recover(storage, root, paths.join(staging, name))
    for name in names:
        storage.discard(paths.join(staging, name))


def _check_renaming(staging: str) -> None:
    probe = Path(staging, "probe")
    probe.touch()
    try:
        probe.replace(probe.with_name("renamed"))
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.EPERM, errno.EOPNOTSUPP, errno.EXDEV):
            raise
        raise ConfigError(
            f"files in {paths.folder_of(staging)} cannot be renamed, so no model could appear there whole; "
            "if it is a mounted bucket, name it as s3://BUCKET/PREFIX or gs://BUCKET/PREFIX"
        ) from error
