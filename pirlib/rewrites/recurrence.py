"""Layers that step through a sequence. A recurrent one becomes a loop over time for each layer and direction."""

from __future__ import annotations

from collections.abc import Sequence

from pirlib.ir.dtypes import DataType
from pirlib.rewrites.functions import real
from pirlib.rewrites.movement import padded
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    concatenated,
    expanded_as,
    extents,
    filled_like,
    gathered,
    looped,
    product,
    reshaped,
    size_of,
    sliced,
    unsqueezed,
    where,
    zeros,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes, meaning
from pirlib.rewriting.site import Site

_HOPELESS = -1e30
"""A score that never wins. The kernel multiplies by masks, which would make NaN of an infinity."""


@meaning
def two_tags(site: Site) -> bool:
    """3.0.0 cuts the transitions into the last two rows and the others, and fails if there are no others."""
    potentials, transitions, lengths = site.inputs()
    if site.upgrading or 2 not in (potentials.shape[-1], *transitions.shape):
        return False
    require(not site["include_bos_eos_tag"], "its only tags are those for the beginning and the end")
    operands = [padded(potentials, 2, 0, 1, _HOPELESS), padded(padded(transitions, 0, 0, 1, 0), 1, 0, 1, 0), lengths]
    site.replace(site.emit_again(operands, [result.type for result in site.op.results]))
    return True


@decomposes("rnn")
def step_by_step(site: Site) -> list[Tensor | None]:
    """The list has two matrices for each layer and direction, and then two biases for each."""
    require(site["is_test"] or not site["dropout_prob"], "it drops elements at random, as in training")
    x, initial, weights = real(site), site.members(1), site.members(2)
    directions = 2 if site["is_bidirec"] else 1
    finals = []
    for layer in range(site["num_layers"]):
        outputs = []
        for cell in range(layer * directions, (layer + 1) * directions):
            own = [weights[half + 2 * cell + side] for half in (0, len(weights) // 2) for side in (0, 1)]
            states = [sliced(state, 0, cell, cell + 1) for state in initial]
            output, *final = _through_time(site, x, states, own, backwards=cell % directions == 1)
            outputs.append(output)
            finals.append(final)
        x = concatenated(outputs, 2)
    return [x, None, site.combine([concatenated(states) for states in zip(*finals, strict=True)])]


def _through_time(
    site: Site, x: Tensor, states: Sequence[Tensor], weights: Sequence[Tensor], *, backwards: bool
) -> list[Tensor]:
    """Return the outputs and the last states. A state has the shape [1, batch, size]."""
    of_input, of_state, input_bias, state_bias = weights
    inputs = product(x, of_input, transposed=True) + input_bias
    steps = size_of(x, 0)
    lengths = site.optional_input(3)
    ends = lengths and reshaped(lengths.cast(DataType.INT64), (1, -1, 1))

    def step(index: Tensor, outputs: Tensor, *old: Tensor) -> list[Tensor]:
        time = steps - 1 - index if backwards else index
        new = _cell(site, gathered(inputs, 0, time), product(old[0], of_state, transposed=True) + state_bias, old)
        output = new[0]
        if ends:  # Beyond its end, a sequence gives zeros and keeps its state.
            goes_on = expanded_as(ends, output) > time
            new = [where(goes_on, after, before) for after, before in zip(new, old, strict=True)]
            output = where(goes_on, output, filled_like(output, 0))
        return [outputs.then("scatter_nd_add", unsqueezed(time, [1]), output), *new]

    return looped(steps, step, zeros([*extents(x, [0, 1]), site["hidden_size"]], x.dtype, site), *states)


def _cell(site: Site, from_input: Tensor, from_state: Tensor, old: Sequence[Tensor]) -> list[Tensor]:
    size = site["hidden_size"]

    def part(gates: Tensor, index: int) -> Tensor:
        return sliced(gates, 2, index * size, (index + 1) * size)

    gates = from_input + from_state
    if site["mode"] == "LSTM":
        entering, staying, leaving = (part(gates, index).then("sigmoid") for index in (0, 1, 3))
        memory = staying * old[1] + entering * part(gates, 2).then("tanh")
        return [leaving * memory.then("tanh"), memory]
    if site["mode"] == "GRU":
        reset, staying = (part(gates, index).then("sigmoid") for index in (0, 1))
        candidate = (part(from_input, 2) + reset * part(from_state, 2)).then("tanh")
        return [candidate + staying * (old[0] - candidate)]
    return [gates.then("relu" if site["mode"] == "RNN_RELU" else "tanh")]
