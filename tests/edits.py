"""Seeded single edits of a program's JSON: the kinds of damage that a verifier is there to find."""

import copy
import json

ATTRIBUTE_TAGS = [
    "0.a_bool",
    "0.a_i32",
    "0.a_i64",
    "0.a_f32",
    "0.a_f64",
    "0.a_str",
    "0.a_array",
    "1.a_intarray",
    "0.a_x",
]
TENSOR = {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [2], "NCHW", [], 0]}
TYPES = [
    TENSOR,
    {"#": "NULL"},
    {"#": "0.t_f32"},
    {"#": "0.t_vec", "D": []},
    {"#": "0.t_vec", "D": [TENSOR]},
    {"#": "0.t_vec", "D": [{"#": "0.t_f32"}]},
    {**TENSOR, "#": "1.t_selected_rows"},
    {"#": "1.t_dense_tensor_array", "D": TENSOR["D"][:3]},
]


def _blocks(block):
    yield block
    for op in block["ops"]:
        for region in op.get("regions", ()):
            for inner in region["blocks"]:
                yield from _blocks(inner)


def _results(op):
    return op["O"] if isinstance(op["O"], list) else [op["O"]]


def _drop(random, items):
    items.pop(random.randrange(len(items)))


def _repeat(random, items):
    items.append(copy.deepcopy(random.choice(items)))


def _retag_element(random, op, _):
    arrays = [entry["AT"]["D"] for entry in op["A"] if entry["AT"]["#"] == "0.a_array"]
    random.choice(random.choice(arrays))["#"] = random.choice(ATTRIBUTE_TAGS)


def _change_tensor(random, op, _):
    values = _results(op) + [
        arg for region in op.get("regions", ()) for block in region["blocks"] for arg in block["args"]
    ]
    type = random.choice(values)["TT"]
    parts = (random.choice(type["D"]) if type["#"] == "0.t_vec" else type)["D"]
    shape = parts[1]
    shapes = [[*shape, 2], [n + 1 for n in shape], [-1] * len(shape), [7, *shape[1:]], [1] * 10]
    others = [(0, {"#": "0.t_i32"}), (0, {"#": "0.t_bool"}), (2, "NHWC"), (2, "?"), (3, [[0, 1]]), (4, 8)]
    index, value = random.choice([*others, *((1, other) for other in shapes)])
    parts[index] = value


EDITS = {
    "drop attribute": lambda r, op, _: _drop(r, op["A"]),
    "rename attribute": lambda r, op, _: r.choice(op["A"]).update(N="other"),
    "retag attribute": lambda r, op, _: r.choice(op["A"])["AT"].update({"#": r.choice(ATTRIBUTE_TAGS)}),
    "change attribute": lambda r, op, _: r.choice(op["A"])["AT"].update(D=r.choice([-1, 99, 1.5, "x", [], None, True])),
    "retag element": _retag_element,
    "drop operand": lambda r, op, _: _drop(r, op["I"]),
    "repeat operand": lambda r, op, _: _repeat(r, op["I"]),
    "null operand": lambda r, op, _: r.choice(op["I"]).update({"%": 0}),
    "rewire operand": lambda r, op, ops: r.choice(op["I"]).update({"%": r.choice(_results(r.choice(ops)))["%"]}),
    "drop result": lambda r, op, _: _drop(r, op["O"]),
    "add result": lambda r, op, _: op["O"].append({"%": 10**6, "TT": TENSOR}),
    "retype result": lambda r, op, _: r.choice(_results(op)).update(TT=r.choice(TYPES)),
    "change tensor": _change_tensor,
    "rename operator": lambda r, op, ops: op.update({"#": r.choice(ops)["#"]}),
    "drop key": lambda r, op, _: op.pop(r.choice(list(op))),
    "drop region": lambda r, op, _: _drop(r, op["regions"]),
    "repeat region": lambda r, op, _: _repeat(r, op["regions"]),
    "drop block": lambda r, op, _: _drop(r, r.choice(op["regions"])["blocks"]),
    "drop argument": lambda r, op, _: _drop(r, r.choice(op["regions"])["blocks"][0]["args"]),
    "drop yield": lambda r, op, _: r.choice(op["regions"])["blocks"][0]["ops"].pop(),
}


def single_edit(data, random):
    """Return the name of an edit, and the program after it."""
    while True:
        tree = json.loads(data)
        ops = [op for block in _blocks(tree["program"]["regions"][0]["blocks"][0]) for op in block["ops"]]
        # By name first, so that rare operators get their turn.
        tag, name = random.choice(sorted({op["#"] for op in ops})), random.choice(list(EDITS))
        try:
            EDITS[name](random, random.choice([op for op in ops if op["#"] == tag]), ops)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            continue  # The operator has no such part.
        if tree != json.loads(data):
            return f"{name} of {tag}", json.dumps(tree, separators=(",", ":"), sort_keys=True).encode()
