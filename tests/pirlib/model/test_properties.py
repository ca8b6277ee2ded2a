import math
import random
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import pirlib
from pirlib import Attribute, AttrKind, ConfigError, DataType, FormatError, PatchError, Place, TensorType, VectorType
from pirlib.ir import floats
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import apply_steps, inverted
from pirlib.views.differences import differences
from pirlib.views.inspection import overview
from tests.edits import single_edit
from tests.support import CASES, DATA, RELEASES, find, op, program_of, rewritten, saved, with_attribute

cases, releases = st.sampled_from(CASES), st.sampled_from(RELEASES)
tensors = st.builds(
    TensorType.of, st.sampled_from([d for d in DataType if d.type_tag]), st.lists(st.integers(-1, 9), max_size=4)
)
types = st.recursive(tensors, lambda inner: st.lists(inner, max_size=3).map(lambda members: VectorType(tuple(members))))
VALUES = {
    AttrKind.BOOL: st.booleans(),
    AttrKind.I64: st.integers(-(2**63), 2**63 - 1),
    AttrKind.F32: st.floats(width=32, allow_nan=False),
    AttrKind.F64: st.floats(allow_nan=False),
    AttrKind.C128: st.complex_numbers(allow_nan=False, allow_infinity=False),
    AttrKind.STR: st.text(),
    AttrKind.DTYPE: st.sampled_from(DataType),
    AttrKind.PLACE: st.builds(Place, st.integers(0, 9), st.integers(0, 7), st.text(max_size=3)),
    AttrKind.INTARRAY: st.lists(st.integers(-9, 9)).map(tuple),
    AttrKind.TYPE: types,
}
attributes = st.recursive(
    st.one_of([st.builds(Attribute, st.just(kind), values) for kind, values in VALUES.items()]),
    lambda inner: st.lists(inner, max_size=3).map(lambda items: Attribute(AttrKind.ARRAY, tuple(items))),
)
PATCHES = [path.read_bytes() for path in sorted((DATA / "upstream_scenarios").iterdir())]


@st.composite
def spliced(draw, originals, scraps):
    """A file with a short stretch replaced by a scrap."""
    data = draw(originals)
    start = random.Random(draw(st.integers())).randrange(len(data))
    return (
        data[:start] + draw(st.sampled_from(scraps) | st.binary(max_size=3)) + data[start + draw(st.integers(0, 12)) :]
    )


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_reads_back_from_its_spelling(value):
    read = float(floats.spell(value))
    assert (read, math.copysign(1, read)) == (value, math.copysign(1, value))


@given(st.dictionaries(st.text(), attributes, max_size=3), types)
def test_any_operation_survives_a_round_trip_in_any_layout(named, type):
    made = op("custom_op.any", results=[(1, type)])
    made.attributes.update(named)
    data = pirlib.dumps(program_of(made))
    for layout in (data, rewritten(data, indent=1)):
        (read,) = pirlib.loads(layout).walk()
        assert (dict(read.attributes), read.results[0].type) == (named, type)
    assert pirlib.dumps(pirlib.loads(data)) == data


@settings(max_examples=400)
@given(cases, releases)
def test_converting_twice_changes_nothing(case, release):
    if once := pirlib.convert(saved(case), to=release).data:
        twice = pirlib.convert(once, to=release)
        assert (twice.status, twice.data) == ("unchanged", once)


@settings(max_examples=400)
@given(cases, releases)
def test_up_then_down_restores_the_bytes_when_only_attribute_steps_ran(case, release):
    original = pirlib.convert(saved(case), to=case[:5]).data
    if original is None or release < case[:5] or "readable" in case:
        return
    up = pirlib.convert(original, to=release, exact=False)
    structure = [[(o.name, len(o.operands)) for o in pirlib.loads(data).walk()] for data in (original, up.data)]
    if structure[0] == structure[1] and "short_scale" not in case and "gather" not in case:
        assert pirlib.convert(up.data, to=case[:5], exact=False).data == original


@given(st.floats(width=32, allow_nan=False))
def test_any_float32_attribute_goes_up_and_comes_back(slope):
    original = with_attribute(
        "3.0.0/leaky_relu_f64", "pd_op.leaky_relu", "negative_slope", Attribute(AttrKind.F32, slope)
    )
    down = pirlib.convert(pirlib.convert(original, to="3.3.1").data, to="3.0.0")
    assert (down.data, down.exact) == (original, True)


@given(st.integers(1, 2048), st.integers(1, 400))
def test_an_upgraded_interpolation_has_the_old_output_size(size, hundredths):
    scale = floats.to_float32(hundredths / 100)
    program = pirlib.loads(saved("3.0.0/interp_nearest_scale"))
    find(program, "pd_op.data").results[0].type = TensorType.of(DataType.FLOAT32, (1, 1, size, 4))
    find(program, "pd_op.nearest_interp").attributes["scale"] = Attribute.array(AttrKind.F32, [scale, 1])

    upgraded = pirlib.loads(pirlib.convert(pirlib.dumps(program), to="3.3.1", exact=True).data)

    resize = find(upgraded, "pd_op.nearest_interp")
    pinned = resize.operands[1].id and find(upgraded, "pd_op.full_int_array").attributes["value"].unwrap()
    new_size = pinned[0] if pinned else int(size * resize.attributes["scale"].unwrap()[0])
    assert new_size == int(floats.to_float32(size * scale))


def use_in_every_way(data, release):
    outcome = pirlib.convert(data, to=release)
    assert outcome.data or any(d.severity != "info" for d in outcome.diagnostics)
    assert len(pirlib.audit(data).matrix) == len(RELEASES)
    for use in (
        str,
        overview,
        pirlib.dumps,
        lambda p: pirlib.verify(p, release=release),
        lambda p: list(differences(p, p)),
    ):
        with suppress(FormatError):
            use(pirlib.loads(data))


@settings(max_examples=600)
@given(
    spliced(cases.map(saved), [b"", b"null", b"[]", b"{}", b'"', b"-1", b"1e999", b"9" * 30, b"\\ud800", b",", b"0"]),
    releases,
)
def test_damaged_json_only_gives_our_own_errors(data, release):
    use_in_every_way(data, release)


@settings(max_examples=600)
@given(cases, st.integers(), releases)
def test_a_wrongly_edited_program_only_gives_our_own_errors(case, seed, release):
    use_in_every_way(single_edit(saved(case), random.Random(seed))[1], release)


@settings(max_examples=600)
@given(
    spliced(
        st.sampled_from(PATCHES),
        [b"", b"[", b"{}", b"[]", b": ", b"*a", b"&a ", b"~", b"\t", b"-", b"!!x ", b"\n", b"9" * 30],
    )
)
def test_damaged_yaml_only_gives_our_own_errors(text):
    with suppress(ConfigError, PatchError):
        chain, program = PatchChain({"2.yaml": text}), pirlib.loads(saved("3.0.0/model_mlp"))
        apply_steps(chain.upgrade(1, 2) + inverted(chain.upgrade(1, 2)), Editor(program))
        assert pirlib.loads(pirlib.dumps(program)).version == 1
