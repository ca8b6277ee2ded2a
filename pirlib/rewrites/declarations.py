"""Types that Paddle declares wrongly. Its executor goes by the tensors, but formulas and consumers believe the file."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Value
from pirlib.ir.types import DYNAMIC, TensorType, Type, VectorType
from pirlib.rewriting.builder import broadcast
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.target import Target

_UNIQUE = ("pd_op.unique", "pd_op.unique_consecutive")
_TRANSPOSED = ("pd_op.conv2d_transpose", "pd_op.depthwise_conv2d_transpose", "pd_op.conv3d_transpose")
_GIVING_FLOATS = ("pd_op.exp", "pd_op.expm1")
_FIXED = {"pd_op.equal_all": (0, DataType.BOOL), "pd_op.lstsq": (2, DataType.INT32)}
_OTHERS = ("pd_op.empty", "pd_op.linspace", "pd_op.matmul", "pd_op.viterbi_decode")
_SUSPECTS = (*_UNIQUE, *_TRANSPOSED, *_GIVING_FLOATS, *_FIXED, *_OTHERS)
_SIZED_BY_THEIR_RANK = ("pd_op.shape", "pd_op.shape64", "pd_op.numel")


def correct_declarations(editor: Editor, target: Target) -> None:
    """Give such results their true dtype, open the sizes that cannot be trusted, and do so for all that follows."""
    suspects = {op for name in _SUSPECTS for op in editor.find(name)}
    suspects.update(editor.giving(lambda tensor: min(tensor.shape, default=0) < DYNAMIC))
    if not suspects:
        return
    corrected: dict[int, tuple[Type, Type]] = {}
    for op in editor.graph.operations():
        sources = [corrected[operand.id] for operand in op.operands if operand.id in corrected]
        if not sources and op not in suspects:
            continue
        match = Match(op, editor, target.release)
        types = _following(match, sources, corrected)
        for index, type in _by_definition(match, types):
            types[index] = type
        changes = {old.id: (old.type, new) for old, new in zip(op.results, types, strict=True) if old.type != new}
        if changes:
            corrected |= changes
            editor.rewire(op)
            op.results = [Value.of(result.id, type) for result, type in zip(op.results, types, strict=True)]
            if not sources:
                editor.changed[target.name, op.name, "correct the declared type"] += 1
    editor.end_step()


def _by_definition(match: Match, types: list[Type]) -> Iterator[tuple[int, TensorType]]:
    name = match.op.name
    tensors = {index: type for index, type in enumerate(types) if isinstance(type, TensorType)}
    dtype = match.kernel_dtype() or DataType.UNDEFINED
    if name in _UNIQUE:
        for index, type in tensors.items():
            is_open = index == 0 or name == "pd_op.unique_consecutive"
            shape = (DYNAMIC,) * len(type.shape) if is_open and not match["axis"] else type.shape
            yield index, TensorType.of(match["dtype"] if index else dtype, shape)
    elif name in _FIXED and (index := _FIXED[name][0]) in tensors:
        yield index, TensorType.of(_FIXED[name][1], tensors[index].shape)
    elif name in _GIVING_FLOATS and dtype.is_integer:
        yield 0, TensorType.of(DataType.FLOAT32, tensors[0].shape)
    elif name == "pd_op.viterbi_decode":
        yield from enumerate([TensorType.of(dtype, (DYNAMIC,)), TensorType.of(DataType.INT64, (DYNAMIC, DYNAMIC))])
    elif name == "pd_op.linspace":
        yield 0, TensorType.of(match["dtype"], tensors[0].shape)
    elif name == "pd_op.empty":
        sizes = match.numbers("shape") or [DYNAMIC] * len(tensors[0].shape)
        yield 0, TensorType.of(tensors[0].dtype, tuple(sizes))
    elif name in _TRANSPOSED and any(match["output_padding"]):  # It adds that to the -1 of a dynamic size.
        channels = 1 if match["data_format"].startswith("NC") else len(tensors[0].shape) - 1
        pairs = enumerate(zip(match.input_shape(0), tensors[0].shape, strict=True))
        shape = tuple(DYNAMIC if before == DYNAMIC and axis != channels else after for axis, (before, after) in pairs)
        yield 0, TensorType.of(tensors[0].dtype, shape)
    elif name == "pd_op.matmul":  # It does not always broadcast the batch.
        batch = broadcast(match.input_shape(0)[:-2], match.input_shape(1)[:-2])
        declared = tensors[0].shape
        sizes = [true if size == 1 else size for size, true in zip(declared, batch, strict=False)]
        yield 0, TensorType.of(tensors[0].dtype, (*sizes, *declared[len(sizes) :]))
    for index, type in tensors.items():
        if min(type.shape, default=0) < DYNAMIC:  # It has computed with a -1, as in `pixel_shuffle`.
            yield index, TensorType.of(type.dtype, tuple(max(size, DYNAMIC) for size in type.shape))


def _following(match: Match, sources: list[tuple[Type, Type]], corrected: dict[int, tuple[Type, Type]]) -> list[Type]:
    """Return the types of the results, given how those of the operands have changed."""
    op = match.op
    graph = match.editor.graph
    operands = [corrected[o.id][1] if o.id in corrected else v.type for o in op.operands if (v := graph.value(o))]
    if op.name == "builtin.combine":
        return [VectorType(tuple(operands))]
    if op.name == "builtin.split" and isinstance(operands[0], VectorType):
        return list(operands[0].members)
    if not sources or op.name in _SIZED_BY_THEIR_RANK or op.regions:
        return [result.type for result in op.results]
    pairs = [pair for old, new in sources for pair in zip(_tensors(old), _tensors(new), strict=True)]
    trusted = {size for type in operands for tensor in _tensors(type) for size in tensor.shape}
    first = corrected.get(op.operands[op.name == "pd_op.where"].id) if op.name != "pd_op.embedding" else None
    has_own_dtype = "dtype" in op.attributes and match["dtype"] is not DataType.UNDEFINED
    dtypes = {_tensors(first[0])[0].dtype: _tensors(first[1])[0].dtype} if first and not has_own_dtype else {}

    def follow(type: Type) -> Type:
        if isinstance(type, VectorType):
            return VectorType(tuple(map(follow, type.members)))
        if not isinstance(type, TensorType):
            return type
        shape = type.shape
        for old, new in pairs:
            if old.shape != new.shape:
                same_axes = old.shape if len(old.shape) == len(shape) and op.name != "pd_op.transpose" else None
                opened = {before for before, after in zip(old.shape, new.shape, strict=False) if before != after}
                shape = tuple(
                    DYNAMIC
                    if size not in trusted or (same_axes[axis] != new.shape[axis] if same_axes else size in opened)
                    else size
                    for axis, size in enumerate(shape)
                )
        return TensorType.of(dtypes.get(type.dtype, type.dtype), shape)

    return [follow(result.type) for result in op.results]


def _tensors(type: Type) -> list[TensorType]:
    members = type.members if isinstance(type, VectorType) else [type]
    return [member for member in members if isinstance(member, TensorType)]
