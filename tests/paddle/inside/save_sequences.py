"""Runs in the interpreter of Paddle 1.8.5, on Python 3.7. Usage: save_sequences.py FOLDER

Saves the networks on LoD sequences that were usual then, each with an input and with that release's outputs.
"""

import sys

import numpy as np
from paddle import fluid
from paddle.fluid import layers

WORDS, WIDTH = 20, 8
OFFSETS = [0, 4, 5, 11]


def embedded():
    return layers.embedding(fluid.data("x", [None, 1], "int64", lod_level=1), [WORDS, WIDTH])


def tagger():
    x = embedded()
    both = [layers.dynamic_gru(layers.fc(x, 3 * WIDTH), WIDTH, is_reverse=backwards) for backwards in (False, True)]
    layers.create_parameter([7, 5], "float32", attr=fluid.ParamAttr("transitions"))
    emissions = layers.fc(layers.concat(both, 1), 5)
    return [layers.crf_decoding(emissions, fluid.ParamAttr("transitions")), emissions]


def text_cnn():
    x = embedded()
    pooled = [fluid.nets.sequence_conv_pool(x, WIDTH, size, act="tanh", pool_type="sqrt") for size in (3, 4)]
    return [layers.fc(pooled, 2, act="softmax")]


def attentive_lstm():
    states, _ = layers.dynamic_lstm(layers.fc(embedded(), 4 * WIDTH, act="relu"), 4 * WIDTH)
    last = layers.sequence_expand(layers.sequence_last_step(states), states)
    weights = layers.sequence_softmax(layers.fc(layers.dropout(states * last, 0.5), 1))
    return [layers.sequence_pool(layers.elementwise_mul(states, weights, axis=0), "max")]


def crnn():
    features = layers.conv2d(fluid.data("x", [None, 1, 6, 16], "float32"), 4, 3, act="relu")
    columns = layers.im2sequence(features, [4, 1], [1, 1])
    states, _ = layers.dynamic_lstm(layers.fc(columns, 4 * WIDTH), 4 * WIDTH, use_peepholes=False)
    scores = layers.fc(states, 6)
    return [layers.ctc_greedy_decoder(scores, blank=5), scores]


def save(network, folder):
    program, startup, place = fluid.Program(), fluid.Program(), fluid.CPUPlace()
    program.random_seed = startup.random_seed = 1
    with fluid.program_guard(program, startup), fluid.unique_name.guard():
        outputs = network()
    executor = fluid.Executor(place)
    executor.run(startup)
    fluid.io.save_inference_model(folder, ["x"], outputs, executor, program, params_filename="__params__")
    program, _, fetches = fluid.io.load_inference_model(folder, executor, params_filename="__params__")
    random = np.random.RandomState(0)
    x = random.rand(2, 1, 6, 16).astype("float32") if network is crnn else random.randint(0, WORDS, (OFFSETS[-1], 1))
    tensor = fluid.LoDTensor()
    tensor.set(x, place)
    tensor.set_lod([] if network is crnn else [OFFSETS])
    results = executor.run(program, {"x": tensor}, fetches, return_numpy=False)
    arrays = {f"out_{index}": np.array(result) for index, result in enumerate(results)}
    arrays.update({f"lod_{index}": np.array(result.lod()) for index, result in enumerate(results)})
    np.savez(f"{folder}/io.npz", x=x, lod=np.array(tensor.lod()), **arrays)


if __name__ == "__main__":
    for each in (tagger, text_cnn, attentive_lstm, crnn):
        save(each, f"{sys.argv[1]}/{each.__name__}")
