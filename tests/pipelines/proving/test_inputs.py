import numpy as np
import pytest

import pirlib
from pipelines.proving.drawing import STYLES, draw, shape_choices
from pipelines.proving.given_inputs import read_inputs
from pipelines.proving.interface import Input, UnprovedError, interface_of
from pirlib import Attribute, AttrKind, DataType, TensorType
from tests.support import op, program_of, saved

F32, I64 = DataType.FLOAT32, DataType.INT64
INPUTS = [Input("file", TensorType.of(F32, (-1, 2))), Input("ids", TensorType.of(DataType.INT32, (2,)))]
X, IDS = np.array([[0.5, 2]]), np.array([3, 4])


def data(id, dtype, *shape):
    return op("pd_op.data", results=[(id, TensorType.of(dtype, shape))], name=Attribute(AttrKind.STR, f"x{id}"))


def test_the_interface_leaves_the_weights_out():
    interface = interface_of(pirlib.loads(saved("3.0.0/model_cnn")))
    assert ([input.name for input in interface.inputs], interface.outputs) == (["x0"], ["fetch_name_0"])


@pytest.mark.parametrize(
    ("reader", "table", "limit"),
    [("embedding", (900, 4), 900), ("gather", (900, 4), 4), ("gather", (1, 7), 7), ("gather", (-1, 7), 3)],
)
def test_integers_are_valid_for_what_they_index_even_after_a_reshape(reader, table, limit):
    reshaped = op("pd_op.reshape", [1], [(3, TensorType.of(I64, (5000, 1)))])
    program = program_of(data(1, I64, 5000), data(2, F32, *table), reshaped, op(f"pd_op.{reader}", [3, 2], [4]))
    ids = interface_of(program).inputs[0]

    drawn = [draw([ids], [(5000,)], style, 0)["x1"] for style in STYLES]

    assert (np.min(drawn), np.max(drawn)) == (0, limit - 1)


@pytest.mark.parametrize(("boxes", "images", "counts"), [(5, 2, [3, 2]), (-1, 3, [1, 1, 1])])
def test_counts_of_boxes_add_up_to_the_boxes(boxes, images, counts):
    ops = data(1, F32, 2, 2, 8, 8), data(2, F32, boxes, 4), data(3, I64, images), op("pd_op.roi_align", [1, 2, 3], [4])
    input = interface_of(program_of(*ops)).inputs[2]
    assert draw([input], [(images,)], STYLES[0], 0)["x3"].tolist() == counts


@pytest.mark.parametrize("dtype", [dtype for dtype in DataType if dtype.type_tag], ids=lambda dtype: dtype.value)
@pytest.mark.parametrize("shape", [(), (0, 2), (4, 9)])
def test_a_draw_has_the_declared_type_and_repeats(dtype, shape):
    inputs = [Input("x", TensorType.of(dtype, shape))]
    for style in STYLES:
        first, again = (draw(inputs, [shape], style, 1)["x"] for _ in range(2))
        assert (first.dtype.name, first.shape, first.tobytes()) == (dtype.numpy_name, shape, again.tobytes())


def test_dynamic_axes_get_several_sizes_but_never_a_huge_one():
    def choices(*shape):
        return [shapes[0] for shapes in shape_choices([Input("x", TensorType.of(F32, shape))])]

    assert choices(2, 3) == [(2, 3)]
    assert choices(-1, 3, -1)[:2] == [(1, 3, 32), (3, 3, 45)]
    assert max(map(np.prod, choices(-1, -1, -1, -1, -1))) <= 2**21
    with pytest.raises(UnprovedError, match="too many to draw"):
        choices(2**20, 2**20)


@pytest.mark.parametrize(
    "save",
    [
        lambda file: np.savez(file, X, IDS),
        lambda file: np.savez_compressed(file, in_ids=IDS, in_file=X, out_0=X),
        lambda file: np.savez(file, in_file=np.asfortranarray(X.astype(">f4")), in_ids=IDS.astype(float)),
        lambda file: np.savez(file, X, IDS, notes=np.array({"by": "hand"})),
    ],
    ids=["in order", "as io.npz", "other dtypes", "with an object that is not needed"],
)
def test_inputs_are_read_however_they_were_saved(save, tmp_path):
    save(tmp_path / "m.npz")
    (feed,) = read_inputs([tmp_path / "m.npz"], INPUTS).feeds
    assert {name: (array.dtype, array.tolist()) for name, array in feed.items()} == {
        "file": ("float32", [[0.5, 2]]),
        "ids": ("int32", [3, 4]),
    }


class Trap:
    def __reduce__(self):
        return pytest.exit, ("the file was unpickled",)


@pytest.mark.parametrize(
    ("arrays", "complaint"),
    [
        ((np.array([Trap()]), IDS), "Object arrays cannot be loaded"),
        ((X,), "the model takes file, ids, but it holds arr_0"),
        ((X[0], IDS), r"file must be float32\[-1, 2\], but is float64\[2\]"),
        ((X, IDS + 0.5), r"ids must be int32\[2\], but is float64\[2\]"),
        ((X, IDS * 2**40), r"ids must be int32\[2\], but is int64\[2\]"),
        ((X.astype(str), IDS), "file must be float32"),
    ],
)
def test_inputs_that_do_not_fit_are_named(arrays, complaint, tmp_path):
    np.savez(tmp_path / "m.npz", *arrays)
    with pytest.raises(UnprovedError, match=f"m.npz cannot be used: {complaint}"):
        read_inputs([tmp_path / "m.npz"], INPUTS)


def test_a_file_that_is_cut_short_is_named(tmp_path):
    np.savez(tmp_path / "m.npz", X, IDS)
    (tmp_path / "m.npz").write_bytes((tmp_path / "m.npz").read_bytes()[:-30])
    with pytest.raises(UnprovedError, match="not a zip file"):
        read_inputs([tmp_path / "m.npz"], INPUTS)
