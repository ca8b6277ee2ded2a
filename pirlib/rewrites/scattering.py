"""Operators that write to places which a tensor names. All come down to gathers and to `scatter_nd_add`."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    Size,
    along,
    axes_of,
    concatenated,
    counted,
    expanded_as,
    extents,
    filled_like,
    flattened,
    gathered,
    largest,
    listed,
    moved,
    reduced,
    reshaped,
    shaped_as,
    size_of,
    squeezed,
    unsqueezed,
    where,
    zeros,
)
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, decomposes
from pirlib.rewriting.site import Site

_MESSAGES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"ADD": Tensor.__add__, "MUL": Tensor.__mul__}


def _flat(x: Tensor) -> Tensor:
    return x if x.rank == 1 else reshaped(x, (DYNAMIC,))


def _numbered(x: Tensor) -> Tensor:
    return shaped_as(counted(size_of(_flat(x), 0)), x)


def _from_the_start(indices: Tensor, x: Tensor, axis: int) -> Tensor:
    indices = indices.cast(DataType.INT64)
    return indices + (indices < 0).cast(DataType.INT64) * size_of(x, axis)


def _added(rows: Tensor, places: Tensor, new: Tensor) -> Tensor:
    return rows.then("scatter_nd_add", unsqueezed(places, [1]), new)


def _taken_over(rows: Tensor, places: Tensor, new: Tensor, choices: Tensor) -> Tensor:
    """Put the new rows behind the old, and gather each from where its place then points. No place may repeat."""
    sources = _added(counted(size_of(rows, 0)), places, choices + size_of(rows, 0) - places)
    return gathered(concatenated([rows, new]), 0, sources)


def _written(rows: Tensor, places: Tensor, new: Tensor) -> Tensor:
    """Of several rows for one place, the last one stays, as in Paddle's CPU kernels."""
    last = size_of(places, 0) - 1
    vector = TensorType.of(DataType.INT64, (DYNAMIC,))
    distinct, first, *_ = rows.builder.emit_many(
        "unique", [gathered(places, 0, last - counted(last + 1))], [vector] * 4,
        return_index=True, return_inverse=False, return_counts=False, axis=[], dtype=DataType.INT64, is_sorted=True,
    )  # fmt: skip
    return _taken_over(rows, distinct, new, last - first)


@decomposes("set_value", "set_value_with_tensor")
def scattered(site: Site) -> Tensor:
    """Number the elements, and take the slice of the numbers: those are the places to write to."""
    x = site.input(0)
    if site.op.name.endswith("tensor"):
        values = site.input(1)
    else:
        require(all(isinstance(number, int | float) for number in site["values"]), "its values are complex")
        values = listed(site["values"], x.dtype, site, tuple(site["shape"]))
    if names_no_element(site):
        return x
    places = _numbered(x)
    if axes := site["axes"]:
        shape = tuple(DYNAMIC if axis in axes else size for axis, size in enumerate(x.shape))
        places = site.emit("strided_slice", [places, *site.op.operands[-3:]], places.dtype, shape, axes=axes)
    if set(values.shape) <= {1}:
        return shaped_as(_taken_over(_flat(x), _flat(places), reshaped(values, (1,)), site.integers([0])), x)
    require(not site["none_axes"], "its index adds axes")
    if site["decrease_axes"]:
        places = squeezed(places, site["decrease_axes"])
    if values.rank > places.rank:
        values = squeezed(values, range(values.rank - places.rank))
    new = _flat(expanded_as(values, places) if places.rank else values)
    return shaped_as(_taken_over(_flat(x), _flat(places), new, counted(size_of(new, 0))), x)


@condition
def names_no_element(setting: Match) -> bool:
    shape = setting.input_shape(0)
    bounds = zip(setting["axes"], *(setting.numbers(name) or () for name in ("starts", "ends", "steps")), strict=False)
    return any(axis not in setting["decrease_axes"] and _is_empty(shape[axis], *cut) for axis, *cut in bounds)


def _is_empty(size: int, start: int, end: int, step: int) -> bool:
    """Bounds that count from the same end need no size."""
    if size == DYNAMIC:
        return (start < 0) == (end < 0) and not range(start, end, step)
    return not range(size)[start:end:step]


@decomposes("scatter")
def scatter(site: Site) -> Tensor:
    x, indices, updates = site.inputs()
    places = _from_the_start(_flat(indices), x, 0)
    updates = updates if updates.rank == x.rank else unsqueezed(updates, [0])
    updates = gathered(updates, 0, counted(size_of(places, 0)))  # Paddle lets there be more.
    if site["overwrite"]:
        return _written(x, places, updates)
    is_named = expanded_as(along(_tally(places, size_of(x, 0)), 0, x.rank), x) > 0
    return _added(where(is_named, filled_like(x, 0), x), places, updates)


def _tally(places: Tensor, count: Size) -> Tensor:
    """How often each place is named."""
    return _added(zeros([count], places.dtype, places.builder), places, filled_like(places, 1))


@decomposes("index_put")
def index_put(site: Site) -> Tensor:
    x, indices, values = site.input(0), site.members(1), site.input(2)
    if indices[0].dtype is DataType.BOOL and len(indices) == 1:
        indexed = indices[0].rank
        places = _flat(site.emit("nonzero", [_flat(indices[0])], DataType.INT64, (DYNAMIC, 1)))
    else:
        require(all(index.dtype.is_integer for index in indices), "it mixes masks with other indices")
        indexed = len(indices)
        wrapped = [_from_the_start(index, x, axis) for axis, index in enumerate(indices)]
        places = reduce(lambda outer, axis: outer * size_of(x, axis) + wrapped[axis], range(1, indexed), wrapped[0])
    rows = flattened(x, 0, indexed - 1)
    room = zeros([*extents(places), *extents(rows, range(1, rows.rank))], DataType.FLOAT32, site)
    require(values.rank <= room.rank, "its values have more axes than their place")
    new = flattened(expanded_as(values, room), 0, places.rank - 1)
    return shaped_as((_added if site["accumulate"] else _written)(rows, _flat(places), new), x)


@decomposes("index_add")
def index_add(site: Site) -> Tensor:
    x, indices, values = site.inputs()
    (axis,) = axes_of(x, [site["axis"]])
    return moved(_added(moved(x, axis, 0), _from_the_start(indices, x, axis), moved(values, axis, 0)), 0, axis)


@decomposes("put_along_axis")
def put_along_axis(site: Site) -> Tensor:
    x, indices, values = site.inputs()
    how = site["reduce"]
    require(how == "assign" or (how == "add" and site["include_self"]), f"it reduces by {how}")
    (axis,) = axes_of(x, [site["axis"]])

    def places_in(tensor: Tensor, along_the_axis: Tensor | None = None) -> Tensor:
        """Number the elements that the indices cover, which may be fewer than the tensor has."""
        place = site.integers([0])
        for each in range(x.rank):
            own = along(counted(size_of(indices, each)), each, x.rank)
            place = place * size_of(tensor, each) + (along_the_axis if along_the_axis and each == axis else own)
        return _flat(place)

    places = places_in(x, _from_the_start(indices, x, axis))
    new = gathered(_flat(values), 0, places_in(values))
    return shaped_as((_written if how == "assign" else _added)(_flat(x), places, new), x)


def _pooled(rows: Tensor, places: Tensor, count: Size, how: str) -> Tensor:
    """Reduce the rows that go to one place. A place that gets none is zero."""
    places = places.cast(DataType.INT64)
    nothing = zeros([count, *extents(rows, range(1, rows.rank))], rows.dtype, rows.builder)
    if how in ("MAX", "MIN"):  # Written in order, the extreme is the last.
        cells = _flat(gathered(_numbered(nothing), 0, places))
        _, order = largest(-_flat(rows) if how == "MAX" else _flat(rows), size_of(cells, 0))
        return shaped_as(_written(_flat(nothing), gathered(cells, 0, order), gathered(_flat(rows), 0, order)), nothing)
    sums = _added(nothing, places, rows)
    return sums if how == "SUM" else sums / along(_tally(places, count).at_least(1).cast(rows.dtype), 0, rows.rank)


@decomposes("segment_pool")
def segment_pool(site: Site) -> Tensor:
    x, segments = site.inputs()
    segments = _flat(segments).cast(DataType.INT64)
    return _pooled(x, segments, reduced("max", segments, [0], keepdim=True) + 1, site["pooltype"])


def _message(site: Site, x: Tensor, y: Tensor) -> Tensor:
    """Both have a row for each edge, and their other axes broadcast."""
    x, y = (unsqueezed(t, range(1, 1 + more)) if (more := max(x.rank, y.rank) - t.rank) else t for t in (x, y))
    return _MESSAGES[site["message_op"]](x, y)


@decomposes("send_uv")
def along_the_edges(site: Site) -> Tensor:
    x, y, sources, destinations = site.inputs()
    return _message(site, gathered(x, 0, _flat(sources)), gathered(y, 0, _flat(destinations)))


@decomposes("send_u_recv", "send_ue_recv")
def received(site: Site) -> Tensor:
    x, *on_edges, sources, destinations = map(site.input, range(len(site.op.operands) - 1))
    messages = gathered(x, 0, _flat(sources))
    messages = _message(site, messages, *on_edges) if on_edges else messages
    asked = reshaped(site.vector("out_size"), (1,))
    count = where(asked > 0, asked, size_of(x, 0))
    return _pooled(messages, _flat(destinations), count, site["reduce_op"])
