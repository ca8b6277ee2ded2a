"""Rules of the layout that the import contracts cannot state."""

import gc
import re

import pirlib
from tests.support import ROOT, saved

MAY_READ_BYTES = ("pirlib/ir/", "pirlib/serde/", "pirlib/verifier/survey.py", "pirlib/verifier/forms.py")


def test_only_the_ir_the_codec_and_the_verifiers_loop_see_raw_fields():
    sources = {
        path.relative_to(ROOT).as_posix(): path
        for package in ("pirlib", "pipelines")
        for path in (ROOT / package).rglob("*.py")
    }
    readers = [name for name, path in sources.items() if re.search(r"[.\"]raw_[a-z]", path.read_text())]
    assert readers
    assert [name for name in readers if not name.startswith(MAY_READ_BYTES)] == []


def test_the_callers_garbage_collector_stays_on():
    seen = []

    def open_weights():
        seen.append(gc.isenabled())
        return (ROOT / "tests/corpus/3.0.0/model_mlp/inference.pdiparams").open("rb")

    files = pirlib.ModelFiles("inference.json", open_weights)
    pirlib.convert(saved("3.0.0/model_mlp"), to="3.3.1", files=files)
    pirlib.audit(saved("3.0.0/model_mlp"), files=files)
    assert seen == [True, True]
