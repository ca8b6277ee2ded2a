"""Legacy programs that Paddle 2.6.2 saved.

`cases.tar.xz` has a folder for each small model: `inference.pdmodel`, its weights, and `io.npz` with inputs and the
outputs of 2.6.2. `architectures.tar.xz` has two programs of `paddle.vision`, without weights.
`sequences.tar.xz` has what `tests/paddle/inside/save_sequences.py` saved with Paddle 1.8.5.
"""

import tarfile
from functools import cache

from tests.support import DATA

REFUSED = {"iou_similarity", "unique_unsorted"}
DIFFERENT = {"before_0d_index", "before_0d_output", "max_with_nan"}
"""Their translations give other outputs than 2.6.2, and say so."""


@cache
def files_in(archive):
    with tarfile.open(DATA / "legacy" / f"{archive}.tar.xz") as tar:
        return {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}


def case_file(case, name="inference.pdmodel"):
    return files_in("cases").get(f"{case}/{name}")


def cases():
    return sorted({name.partition("/")[0] for name in files_in("cases")})


def on_sequences():
    return {name.partition("/")[0]: data for name, data in files_in("sequences").items() if name.endswith("__model__")}
