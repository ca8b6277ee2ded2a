"""Recurrent layers, decoders, and the operators on batches of sequences of unequal length."""

import paddle
from paddle import _C_ops

from .arguments import BOTH, IMAGES, N, below, case, either, given, int64, smooth, values
from .legacy import in_sequences, legacy

STEPS = values(5, N)
LENGTHS = int64([5, 3])
GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}


def on_sequences(function, count=1):
    """The first `count` arguments are sequences."""
    return lambda *arguments: function(*map(in_sequences, arguments[:count]), *arguments[count:])


def sequence_case(operator, *arguments, count=1, **options):
    return case(operator, *arguments, call=on_sequences(getattr(_C_ops, operator), count), **options)


def recurrent(mode, directions):
    rows = 3 * GATES[mode]
    states = [smooth(directions, 2, 3)] * (2 if mode == "LSTM" else 1)
    weights = [smooth(rows, 4), smooth(rows, 3)] * directions + [smooth(rows)] * 2 * directions

    def call(*operands):
        dropout_state = paddle.zeros([1], "uint8")
        out, _, last = _C_ops.rnn(*operands, dropout_state, 0.0, directions == 2, 4, 3, 1, mode, 0, True)[:3]
        return [out, *last]

    return case("rnn", smooth(5, 2, 4), states, weights, either(None, int64([5, 3])), call=call)


CASES = [
    *(case for mode in GATES for directions in (1, 2) for case in recurrent(mode, directions)),
    *case("gru_unit", smooth(N, 9), smooth(N, 3), smooth(3, 9), either(None, smooth(1, 9)), 2, 1, BOTH),
    *sequence_case("gru", smooth(5, 9), None, smooth(3, 9), smooth(1, 9), "tanh", "sigmoid", BOTH, BOTH, False),
    *sequence_case("lstm", smooth(5, 12), None, None, smooth(3, 12), smooth(1, 21), True, BOTH, False, "sigmoid", "tanh", "tanh", results=2),
    *sequence_case("attention_lstm", smooth(5, 4), smooth(2, 3), None, smooth(7, 1), None, None, None, smooth(7, 12), smooth(1, 12), "sigmoid", "tanh", "tanh", results=2),
    *sequence_case("box_clip", values(5, 4), given([[3, 2, 1], [5, 7, 2]])),
    *case("lod_reset", STEPS, call=in_sequences),
    *sequence_case("sequence_pool", STEPS, False, either("AVERAGE", "SUM", "SQRT", "MAX", "LAST", "FIRST"), 0.0, results=1),
    *sequence_case("sequence_softmax", values(5, 1)),
    *sequence_case("sequence_expand", STEPS, STEPS, 0, count=2),
    *sequence_case("sequence_conv", smooth(5, 4), None, smooth(12, 2), 3, False, either(-1, 0), 1),
    *case("row_conv", STEPS, smooth(2, N), call=on_sequences(legacy("row_conv", "X Filter"))),
    *case("row_conv", values(2, 5, N), smooth(2, N), call=legacy("row_conv", "X Filter")),
    *case("match_matrix_tensor", smooth(5, 4), smooth(5, 4), smooth(4, 2, 4), 2, call=on_sequences(legacy("match_matrix_tensor", "X Y W", "Out Tmp", "dim_t"), 2)),
    *case("im2sequence", IMAGES, None, [2, 3], either([1, 1], [2, 2]), either([0, 0, 0, 0], [1, 0, 1, 2]), [1, 1]),
    *case("viterbi_decode", values(2, 5, 4), values(4, 4), LENGTHS, BOTH),
    *case("crf_decoding", values(2, 5, 4), values(6, 4), either(None, below(4, 2, 5)), LENGTHS),
    *case("ctc_align", below(3, 2, 5, dtype=None), below(6, 2, 1, dtype=None), 0, BOTH, -1),
    *case("edit_distance", below(3, 2, 5), below(3, 2, 5), LENGTHS, int64([4, 5]), BOTH),
    *case("chunk_eval", below(5, 2, 5), below(5, 2, 5), LENGTHS, 2, either("IOB", "IOE"), []),
    *sequence_case("beam_search", below(9, 5, 1), values(5, 1), below(9, 5, 3), values(5, 3), 0, 2, 0, BOTH, count=4),
]  # fmt: skip
