"""Every diagnostic code, with its cause and remedy. Codes are stable and never reused."""

from __future__ import annotations

from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    def reaches(self, threshold: Severity) -> bool:
        """Say whether this is at least as grave as `threshold`."""
        gravest_first = list(Severity)
        return gravest_first.index(self) <= gravest_first.index(threshold)


_ERROR, _WARNING, _INFO = Severity

_CONVERT = "Run `pirfleet convert`, with `--to` the release or consumer that loads the model."
_RESTORE = "Restore the file from its source, or export the model again."
_STAY_NEWER = "Pick a target that the model can reach, or export it again with the target release."
_DO_WITHOUT = "Export the model again without that layer, or serve it with Paddle 3."
_COMPARE = "Measure the difference with `--prove`, best on your own inputs."
_GIVE_INPUTS = "Save real inputs beside the program: `numpy.savez('<stem>.inputs.npz', <name>=array, ...)`."
_GIT_LFS = "Run `git lfs pull` in the repository that it came from."
_RUN_LEGACY = (
    "Paddle 3 can still run the file as it is, with the operators that it has kept: "
    "in the predictor (`paddle.inference`), or with `FLAGS_enable_pir_api=0`."
)


class Code(StrEnum):
    """What a diagnostic is about."""

    severity: Severity
    cause: str
    remedy: str

    def __new__(cls, value: str, severity: Severity, cause: str, remedy: str) -> Code:
        code = str.__new__(cls, value)
        code._value_ = value
        code.severity = severity
        code.cause = cause
        code.remedy = remedy
        return code

    # What a file is.
    EMPTY_FILE = "empty-file", _ERROR, "The program file is empty.", _RESTORE
    CUT_SHORT = (
        "cut-short", _ERROR,
        "The program file ends early, as after an interrupted copy.", _RESTORE,
    )  # fmt: skip
    LFS_POINTER = "lfs-pointer", _ERROR, "A Git LFS pointer stands in place of the program.", _GIT_LFS
    WEB_PAGE = (
        "web-page", _ERROR,
        "A web page was saved in place of the program.",
        "Download the raw file, not the page that shows it.",
    )  # fmt: skip
    NOT_A_PROGRAM = (
        "not-a-program", _ERROR,
        "The file stands where a program should, but is not a PIR program.",
        "Use the .json file that `paddle.jit.save` or `save_inference_model` wrote.",
    )  # fmt: skip
    LEGACY_MODEL = (
        "legacy-model", _WARNING,
        "The model is in the legacy protobuf format (.pdmodel), which Paddle 3's `load_inference_model` and `jit.load` "
        "do not open.",
        _CONVERT,
    )  # fmt: skip
    ARCHIVED_MODEL = (
        "archived-model", _ERROR,
        "An archive is damaged, encrypted, unsafe, past a limit or inside another; or it has a program's name.",
        "Download it again, or unpack it and convert the folder. If it holds no model, `--exclude` it.",
    )  # fmt: skip
    MALFORMED = "malformed", _ERROR, "The file breaks the rules of the PIR format.", _RESTORE
    TOO_LARGE = (
        "too-large", _ERROR,
        "The program file is over the size limit.",
        "If it really is a program, raise the limit with `--max-program-mb`.",
    )  # fmt: skip
    TOO_MANY_ENTRIES = (
        "too-many-entries", _ERROR,
        "A legacy program, or a translation to that format, has more blocks, variables and operators than we read.",
        "Export the model in parts, or serve it with the Paddle that saved it.",
    )  # fmt: skip
    TOO_DEEP = "too-deep", _ERROR, "Regions, types or attributes are nested beyond the limit.", _RESTORE

    # Legacy programs.
    LEGACY_DAMAGED = "legacy-damaged", _ERROR, "The file breaks the rules of the legacy protobuf format.", _RESTORE
    MANGLED_AS_TEXT = (
        "mangled-as-text", _ERROR,
        "A legacy program was converted to UTF-8 as if it were text, which destroys it.",
        "Restore the file from its source, and copy it as binary.",
    )  # fmt: skip
    MACOS_METADATA = (
        "macos-metadata", _ERROR,
        "The file is one of the `._` files in which macOS keeps notes about another.",
        "Delete it; the program is the file of the same name without `._`.",
    )  # fmt: skip
    TRAINING_PROGRAM = (
        "training-program", _ERROR,
        "The legacy program fetches nothing: it belongs to a training checkpoint, not to an export.",
        "Load the checkpoint in the Paddle that saved it, and export it with `save_inference_model`.",
    )  # fmt: skip
    LEGACY_OPERATOR = (
        "legacy-operator", _ERROR,
        "A legacy operator has no translation: it is a custom one, or belongs to training, or Paddle 3 dropped it.",
        _RUN_LEGACY,
    )  # fmt: skip
    LEGACY_FORM = (
        "legacy-form", _ERROR,
        "A legacy operator has an attribute, slot or variable that its translation does not cover.", _RUN_LEGACY,
    )  # fmt: skip
    LEGACY_LOD = (
        "legacy-lod", _ERROR,
        "A legacy program works on LoD tensors, whose rows are sequences of several lengths.", _RUN_LEGACY,
    )  # fmt: skip
    LEGACY_UNTESTED = (
        "legacy-untested", _WARNING,
        "A legacy operator was translated by its names alone; the result was never compared with Paddle 2.6.2.",
        _COMPARE,
    )  # fmt: skip
    LEGACY_TRIPS_JIT_LOAD = (
        "legacy-trips-jit-load", _WARNING,
        "Paddle 2's `jit.load` may misread the file, which keeps its bytes because it has no exact translation.",
        "Serve it with `paddle.static.Executor`, which reads it rightly.",
    )  # fmt: skip
    LEGACY_UNKNOWN_ATTRIBUTE = (
        "legacy-unknown-attribute", _WARNING,
        "A legacy operator has an attribute that Paddle 2.6.2 does not know. The translation ignores it too.",
        _COMPARE,
    )  # fmt: skip
    LEGACY_LOD_DROPPED = (
        "legacy-lod-dropped", _INFO,
        "An output keeps its values but loses its LoD, which told which rows belong to which image of a batch.",
        "None is needed for batches of one. For larger ones, export the model with the row counts as an output.",
    )  # fmt: skip

    # Which release saved it.
    TOO_NEW = (
        "too-new", _ERROR,
        "The file version is newer than any release that pirfleet knows.",
        "Update pirfleet, or describe that Paddle with `--catalog DIR`. `--from RELEASE` reads the file as that "
        "release's all the same; then add `--prove`.",
    )  # fmt: skip
    NEWER_PADDLE = (
        "newer-paddle", _WARNING,
        "A Paddle that is newer than pirfleet knows saved the file. Converting narrows the attributes that it widened, "
        "but cannot know what else it changed.",
        "Update pirfleet, or compare the converted model's outputs with those that the newer Paddle gives.",
    )  # fmt: skip
    LEARNT_TARGET = (
        "learnt-target", _INFO,
        "The target was learnt from an interpreter. Its signatures are known, and its changes of meaning are not.",
        "None: a conversion for it always proves. An audit goes by the signatures and the newest known faults.",
    )  # fmt: skip
    UNDECIDED_CHANGE = (
        "undecided-change", _ERROR,
        "An operator differs in a learnt release, and its signatures do not say what keeps its results.",
        "Update pirfleet. Or write that step into a catalog, with `pirfleet patch signatures` and `patch draft`.",
    )  # fmt: skip
    UNKNOWN_ATTRIBUTE = (
        "unknown-attribute", _WARNING,
        "An operator has an attribute that no known release has. If a newer Paddle or a fork reads it, results differ.",
        "Describe that Paddle with `--catalog DIR`, or delete the attribute with `--patches DIR`.",
    )  # fmt: skip
    NIGHTLY_BUILD = (
        "nightly-build", _INFO,
        "A nightly build stamped the file version 0, which only Paddle 3.1.1 loads.", _CONVERT,
    )  # fmt: skip
    STAMP_CONTRADICTED = (
        "stamp-contradicted", _WARNING,
        "The operators do not fit the file version, as after loading and saving in a newer Paddle.",
        "Use the converted model. If you know which release saved it, pass `--from RELEASE`.",
    )  # fmt: skip
    SOURCE_NOT_USED = (
        "source-not-used", _INFO,
        "`--from` names another release than the one that the stamp and the operators agree on.",
        "None is needed: `--from` only settles files that leave room for doubt.",
    )  # fmt: skip
    BETA_SLICE = (
        "beta-slice", _WARNING,
        "A backward slice has bounds that 3.0.0b2 can read otherwise, and nothing shows whether that saved the file.",
        "Name the release that saved it with `--from RELEASE`.",
    )  # fmt: skip
    AMBIGUOUS_SOURCE = (
        "ambiguous-source", _ERROR,
        "Several releases could have saved the file, and they give it different meanings.",
        "Name the release that saved it with `--from RELEASE`.",
    )  # fmt: skip

    # What Paddle's loader cannot take.
    NAN_SPELLING = (
        "nan-spelling", _ERROR,
        'Paddle writes a NaN attribute as "NaN" but reads only "NAN".', _CONVERT,
    )  # fmt: skip
    NOT_TRAINABLE = (
        "not-trainable", _WARNING,
        "Saving with trainable=False drops the flags that make Paddle load the weights.", _CONVERT,
    )  # fmt: skip
    PARAMETER_REPEATED = (
        "parameter-repeated", _WARNING,
        "An export with two recurrent layers declares one parameter twice. The predictor and paddle2onnx fail on it.",
        _CONVERT,
    )  # fmt: skip
    NOT_UTF8 = "not-utf8", _WARNING, "The program is in UTF-16 or UTF-32; Paddle reads only UTF-8.", _CONVERT
    UNREADABLE = (
        "unreadable", _ERROR,
        "The program holds a dtype, layout, rank or dialect that Paddle's loader refuses.",
        "Export the model again without it.",
    )  # fmt: skip

    ATTRIBUTE_TOO_NEW = (
        "attribute-too-new", _ERROR,
        "The release's loader does not know a kind of attribute that later ones write.", _STAY_NEWER,
    )  # fmt: skip

    # Signatures.
    UNKNOWN_OPERATOR = (
        "unknown-operator", _ERROR,
        "No known release has this operator.",
        "Update pirfleet, describe your Paddle with `--catalog DIR`, or rename the operator with `--patches DIR`.",
    )  # fmt: skip
    MISSING_OPERATOR = (
        "missing-operator", _ERROR,
        "The release lacks an operator that the model uses.", _STAY_NEWER,
    )  # fmt: skip
    NO_KERNEL = (
        "no-kernel", _ERROR,
        "The release declares the operator but has no CPU kernel for it, or none for this dtype.", _STAY_NEWER,
    )  # fmt: skip
    CUSTOM_OPERATOR = (
        "custom-operator", _INFO,
        "A custom operator was passed through unchecked.",
        "Build and load the operator's library for the target release.",
    )  # fmt: skip
    OPERAND_COUNT = (
        "operand-count", _ERROR,
        "An operator has another number of operands than the release expects.", _CONVERT,
    )  # fmt: skip
    RESULT_COUNT = (
        "result-count", _ERROR,
        "An operator has another number of results than the release expects.", _CONVERT,
    )  # fmt: skip
    NULL_OPERAND = "null-operand", _ERROR, "A required operand is left out.", _RESTORE
    WRONG_TYPE = (
        "wrong-type", _ERROR,
        "An operand or result has the wrong kind of type.", _RESTORE,
    )  # fmt: skip
    MISSING_ATTRIBUTE = (
        "missing-attribute", _ERROR,
        "An operator lacks an attribute that the release requires; usually an older release saved it.", _CONVERT,
    )  # fmt: skip
    WRONG_ATTRIBUTE_TYPE = (
        "wrong-attribute-type", _ERROR,
        "An attribute has another width than the release expects, because another release saved the model.",
        _CONVERT,
    )  # fmt: skip

    # Structure.
    UNDEFINED_VALUE = "undefined-value", _ERROR, "An operand names a value that is not yet defined.", _RESTORE
    REDEFINED_VALUE = "redefined-value", _ERROR, "Two values have the same id.", _RESTORE
    OUT_OF_SCOPE = "out-of-scope", _ERROR, "A value is used outside the region that defines it.", _RESTORE
    TYPE_MISMATCH = "type-mismatch", _ERROR, "Two types that must agree differ.", _RESTORE
    SHAPE_CONFLICT = (
        "shape-conflict", _WARNING,
        "A builtin.combine declares a static size that its operand contradicts. Paddle lets it pass.",
        "Check the shapes in the exported code; declare the axis dynamic if it varies.",
    )  # fmt: skip
    BAD_REGION = "bad-region", _ERROR, "A control-flow operator's regions, blocks or yield are wrong.", _RESTORE

    # Steps.
    VALUE_OUT_OF_RANGE = "value-out-of-range", _ERROR, "A number does not fit the target's narrower type.", _STAY_NEWER
    VALUE_MATTERS = (
        "value-matters", _ERROR,
        "The target lacks an attribute or operand whose value changes the result.", _STAY_NEWER,
    )  # fmt: skip
    STILL_USED = "still-used", _ERROR, "The target lacks a result that the program uses.", _STAY_NEWER
    NAME_TAKEN = (
        "name-taken", _ERROR,
        "A patch renames an attribute to a name that the operator already has.",
        "Delete or rename the other attribute first, in the same patch.",
    )  # fmt: skip
    IRREVERSIBLE = (
        "irreversible", _ERROR,
        "A downgrade needs to undo an action that does not say what it replaced.",
        "Add `was:` to the action.",
    )  # fmt: skip
    PATCH_MISMATCH = (
        "patch-mismatch", _ERROR,
        "A patch action does not fit the operator that it selects.",
        "Correct the action, or check that the patch is meant for this file version.",
    )  # fmt: skip
    NO_REWRITE = "no-rewrite", _ERROR, "The rewrite for an operator does not cover this use of it.", _STAY_NEWER
    PRECISION_LOST = (
        "precision-lost", _WARNING,
        "An attribute was rounded to float32 on an operator that computes in float64.", _COMPARE,
    )  # fmt: skip
    RESULTS_DIFFER = (
        "results-differ", _WARNING,
        "The target's kernel gives other results, and no rewrite can keep the old ones.", _COMPARE,
    )  # fmt: skip
    SIZE_MAY_DIFFER = (
        "size-may-differ", _WARNING,
        "An interpolation's output size can differ by one for some input sizes.",
        "Export with static spatial sizes or with `size=` in place of `scale_factor=`, or test the sizes you use.",
    )  # fmt: skip
    NOT_EXACT = (
        "not-exact", _ERROR,
        "The outputs may differ in the target, so the model was not written.",
        "Read the warnings beside this one.",
    )  # fmt: skip
    TIE_ORDER_CHANGES = (
        "tie-order-changes", _INFO,
        "Where floats are exactly equal, the target may pick another of them, or give them in another order.",
        "None is needed unless such values reach the operator, and their order matters.",
    )  # fmt: skip
    NEEDS_CONVERSION = (
        "needs-conversion", _WARNING,
        "The file as it is fails in a release, or gives other results there; a conversion helps.", _CONVERT,
    )  # fmt: skip
    OUTPUTS_MOVE = (
        "predictor-outputs-move", _INFO,
        "The source's predictor or `jit.load` gets the model wrong, and the target does not. Served outputs change.",
        "Expect the outputs that the model was trained to give, and renew thresholds or references tuned to the old.",
    )  # fmt: skip
    CURED_IN_FLOAT64 = (
        "cured-in-float64", _INFO,
        "A cure runs this operator in float64, which a GPU runs slowly and TensorRT does not have.",
        "For a GPU, convert with `--runtime predictor-no-onednn`, which needs no such cure.",
    )  # fmt: skip

    # Paddle 2.6 and consumers.
    UNSUPPORTED_OPERATOR = (
        "unsupported-operator", _ERROR,
        "Paddle 2.6 or a consumer lacks an operator, and pirfleet cannot spell it with those that it has.", _DO_WITHOUT,
    )  # fmt: skip
    UNSUPPORTED_FORM = (
        "unsupported-form", _ERROR,
        "Paddle 2.6 or a consumer has the operator, but refuses this use of it or gets it wrong.", _DO_WITHOUT,
    )  # fmt: skip

    # Weights.
    WEIGHTS_MISSING = (
        "weights-missing", _WARNING,
        "The program has parameters but no .pdiparams file. Paddle's predictor then returns garbage.",
        "Put the weights beside the program, under the same stem.",
    )  # fmt: skip
    WEIGHTS_LFS_POINTER = "weights-lfs-pointer", _WARNING, "A Git LFS pointer stands in place of the weights.", _GIT_LFS
    WEIGHTS_CUT_SHORT = (
        "weights-cut-short", _ERROR,
        "The weights file ends early. Paddle can load it all the same and return wrong numbers.", _RESTORE,
    )  # fmt: skip
    WEIGHTS_MISMATCH = (
        "weights-mismatch", _ERROR,
        "The weights file is damaged, or belongs to another program.",
        "Use the .pdiparams file that was saved together with this program. A checkpoint must be exported first.",
    )  # fmt: skip
    WEIGHTS_AMBIGUOUS = (
        "weights-ambiguous", _ERROR,
        "Two files could be the model's weights.",
        "Move the one that is not meant out of the model's folder, or leave it out with `--exclude`.",
    )  # fmt: skip
    WEIGHTS_REORDERED = (
        "weights-reordered", _ERROR,
        "A patch changes the name order of the parameters, by which Paddle matches them to the weights.",
        "Choose names that sort as the old ones do.",
    )  # fmt: skip

    CONFIG_WITHOUT_MODEL_NAME = (
        "config-without-model-name", _INFO,
        "PaddleOCR 3 and PaddleX need `Global.model_name` in the inference.yml beside a model, and this one lacks it.",
        "To serve the model there, add `Global: {model_name: NAME}`, with the official name of its architecture.",
    )  # fmt: skip

    CONFIG_MISSING = (
        "config-missing", _INFO,
        "PaddleOCR 3 and PaddleX load a model only with an inference.yml beside it, which no legacy export has.",
        "For PaddleOCR 3, copy the inference.yml of the official model of this architecture. It must have "
        "`Global.model_name`, the preprocessing, and for a recogniser your own characters.",
    )  # fmt: skip

    # Proofs.
    PROOF_DIFFERS = (
        "proof-differs", _ERROR,
        "The converted model and its original were run on the same inputs, and their outputs differ.",
        "Check your own patches, and the warnings beside this one. If there are none, report this as a pirfleet bug.",
    )  # fmt: skip
    PROOF_FAILS = (
        "proof-fails", _ERROR,
        "The converted model fails, crashes or hangs in the target, on inputs that its original takes.",
        "Check your own patches, and the warnings beside this one. If there are none, report this as a pirfleet bug.",
    )  # fmt: skip
    MEASURED_DIFFERENCE = (
        "measured-difference", _ERROR,
        "The model was declared not exact, and its outputs do differ from the original's.",
        "Decide whether you can accept the difference.",
    )  # fmt: skip
    UNPROVED_NO_WEIGHTS = (
        "unproved-no-weights", _WARNING,
        "A model cannot be run without its weights.",
        "Put the real weights beside the program, under the same stem.",
    )  # fmt: skip
    UNPROVED_OPERATOR = (
        "unproved-operator", _WARNING,
        "The model has a custom operator, or another that a proof cannot run.",
        "Compare the outputs yourself, in a process that has loaded the operator.",
    )  # fmt: skip
    UNPROVED_BAD_INPUTS = (
        "unproved-bad-inputs", _WARNING,
        "The file of inputs beside the model is damaged, or does not fit it.",
        "Write it again with `numpy.savez`, with an array of numbers under each input's name, or delete it.",
    )  # fmt: skip
    INPUTS_UNUSED = (
        "inputs-unused", _WARNING,
        "A file of inputs holds an array that the model does not take, so the proof did not use it.",
        "Check its name against the inputs that `pirfleet inspect` lists, or remove it.",
    )  # fmt: skip
    UNPROVED_ORIGINAL_FAILS = (
        "unproved-original-fails", _WARNING,
        "The original did not run in the release that saved it, so there is nothing to compare with.", _GIVE_INPUTS,
    )  # fmt: skip
    UNPROVED_NO_EVIDENCE = (
        "unproved-no-evidence", _WARNING,
        "The original's outputs are constant or not finite, so a wrong model could give them too.", _GIVE_INPUTS,
    )  # fmt: skip
    UNPROVED_RANDOM = (
        "unproved-random", _WARNING,
        "The original disagrees with itself: it draws random numbers, keeps state, or magnifies rounding.",
        "Export it after `model.eval()`, and without sampling. If it is meant to be so, waive this code.",
    )  # fmt: skip
    PADDLE_UNAVAILABLE = (
        "paddle-unavailable", _ERROR,
        "A Paddle or consumer that is needed could not be installed or started, or is of another release.",
        "Name an interpreter that has it on every worker: with `--paddle RELEASE=PYTHON`, or `--verify-with PYTHON`.",
    )  # fmt: skip
    OTHER_PADDLE_ASKED = (
        "other-paddle-asked", _WARNING,
        "The Paddle named by `--verify-with` is not the target's release, so its word says little about the target.",
        "Name an interpreter that has the target release.",
    )  # fmt: skip

    # The job.
    PADDLE_REJECTED = (
        "paddle-rejected", _ERROR,
        "The Paddle named by `--verify-with` refused the converted program, or crashed on it.",
        "Check that the interpreter holds the target release. If it does, report this as a pirfleet bug.",
    )  # fmt: skip
    ONNX_NOT_WRITTEN = (
        "onnx-not-written", _ERROR,
        "With `--to onnx`, the weights were not at hand, or paddle2onnx failed on the program that was made for it.",
        "Convert with `--to paddle2onnx-2.1`, and run `paddle2onnx` on the result to see its log."
        " It also writes models of more than 2 GB.",
    )  # fmt: skip
    STALE_TRANSLATION = (
        "stale-translation", _INFO,
        "A translation lies beside an original that has changed since it was made. The original was taken.",
        "Delete the old translation from the input.",
    )  # fmt: skip
    STALE_OUTPUT = (
        "stale-output", _WARNING,
        "The output folder holds an earlier program or weights file that this run did not write.",
        "Delete it from the output folder, or keep it from being deployed.",
    )  # fmt: skip
    STORAGE_ERROR = (
        "storage-error", _ERROR,
        "A file could not be read or written.",
        "Check space, permissions and links, then run the same command again; finished work is kept.",
    )  # fmt: skip
    MODEL_NOT_FOUND = (
        "model-not-found", _ERROR,
        "A program has vanished, or a listed path lies outside the input.",
        "Correct the entry, or take it off the list. Entries are relative to the input.",
    )  # fmt: skip
    PATH_CLASH = (
        "path-clash", _ERROR,
        "Two files would be written to the same path of the output, or to paths that its disk cannot tell apart.",
        "Rename or `--exclude` one. Give two inputs an output each, or name the folder that holds both as the input.",
    )  # fmt: skip
    INPUT_CHANGED = (
        "input-changed", _ERROR,
        "A file of the model changed between being checked and being published.",
        "Run the same command again once nothing writes to the input.",
    )  # fmt: skip
    EXPORT_INCOMPLETE = (
        "export-incomplete", _ERROR,
        "Another method of its export (`model.<method>.json`), or another model in its archive, was refused.",
        "Mend the method that was refused. If it is another model, give it a name or a folder of its own.",
    )  # fmt: skip
    WEIGHTS_KEPT = (
        "weights-kept", _ERROR,
        "Publishing would cost the output good weights, or put a program beside the weights of another export.",
        "Give the input its real weights (`git lfs pull`), or delete the earlier files from the output.",
    )  # fmt: skip
    WOULD_OVERWRITE = (
        "would-overwrite", _ERROR,
        "Publishing would replace a file that pirfleet did not write, or a conversion by the copy of an original.",
        "Name another output, or move that file away. To replace it, give `--overwrite`.",
    )  # fmt: skip
    OUT_OF_MEMORY = (
        "out-of-memory", _ERROR,
        "There was not enough memory for this model.",
        "Run again with more memory or fewer `--workers`.",
    )  # fmt: skip
    WORKER_DIED = (
        "worker-died", _ERROR,
        "The worker process died on this model twice, most often for lack of memory.",
        "Run again with more memory or fewer `--workers`.",
    )  # fmt: skip
    INTERNAL_ERROR = "internal-error", _ERROR, "pirfleet met a bug of its own.", "Report it, with this message."


MENDED_BY_CONVERTING: dict[str, str] = {code: _CONVERT for code in Code if code.remedy is _CONVERT}
