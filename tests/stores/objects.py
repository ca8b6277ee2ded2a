"""Put trees of files into the emulators, and get them back."""

import itertools

from pipelines.publishing.ledger import LEDGER
from pipelines.storage import STAGING, Storage, paths
from pipelines.storage.local import prune
from pipelines.storage.store import Kind
from tests.support import without_job_paths

PREFIXES = itertools.count()


def place(kind, tmp_path):
    name = f"p{next(PREFIXES)} [x]"
    return str(tmp_path / name) if kind == "local" else f"{kind}://fleet/{name}"


def upload(files, root):
    storage = Storage()
    for path, data in files.items():
        storage.put(data, paths.join(root, path), root)
    prune(paths.join(root, STAGING))
    return root


def download(root, storage=None):
    storage = storage or Storage()
    files = {}
    for entry in storage.entries(root):
        path = paths.join(root, entry.name)
        if entry.name == LEDGER:
            continue
        if entry.kind is Kind.FOLDER:
            files |= {f"{entry.name}/{name}": data for name, data in download(path, storage).items()}
        else:
            files[entry.name] = storage.read(path)
    return without_job_paths(files)
