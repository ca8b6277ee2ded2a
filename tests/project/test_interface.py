"""Released names only ever grow. To add one is to promise it."""

import pipelines
import pirlib
from pipelines import transforms
from pirlib.views.explanations import explanations

LIBRARY = """
AttrKind Attribute Block Cell Change Code ConfigError DataType Diagnostic FormatError ModelFiles Operand Operation
Outcome PatchError PirError Place Program Region Result Severity Status TensorType Type Value VectorType Verdict
apply_patches audit convert dumps loads verify
"""
PIPELINES = """
Job Proof Record RunError Summary Waiver load_job prove read_records run
"""
CODES = """
empty-file cut-short lfs-pointer web-page not-a-program legacy-model archived-model malformed too-large too-deep
too-new nightly-build stamp-contradicted source-not-used ambiguous-source nan-spelling not-trainable not-utf8
unreadable attribute-too-new unknown-operator missing-operator no-kernel custom-operator operand-count result-count
null-operand wrong-type missing-attribute wrong-attribute-type undefined-value redefined-value out-of-scope
type-mismatch shape-conflict bad-region value-out-of-range value-matters still-used name-taken irreversible
patch-mismatch no-rewrite precision-lost results-differ size-may-differ not-exact needs-conversion weights-missing
weights-lfs-pointer weights-cut-short weights-mismatch weights-reordered paddle-rejected stale-output storage-error
worker-died internal-error predictor-interpolation-fails predictor-leaky-relu-crashes predictor-interpolation-differs
predictor-loop-hangs predictor-input-fetched predictor-no-parameters predictor-wrong-extension dropped-addition
empty-reduction nan-handling-changes float-equality-changes gradient-at-kink-changes
"""


def test_the_public_names():
    assert (pirlib.__all__, pipelines.__all__) == (LIBRARY.split(), PIPELINES.split())


def test_no_released_code_is_gone():
    assert set(CODES.split()) <= explanations().keys()


def test_the_transforms_keep_their_names():
    assert transforms.__all__ == ["AuditModels", "ConvertModels", "FindModels", "GroupByVersion", "WriteReport"]
