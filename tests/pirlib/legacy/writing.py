"""Write small legacy programs, for forms that no release at hand saves."""

from pirlib.legacy import translate
from pirlib.serde.legacy_schema import MESSAGES
from pirlib.targets.releases import shipped_releases

BOOL, INT32, INT64, FLOAT32 = 0, 2, 3, 5
_FIELDS = {int: (0, "int"), float: (1, "float"), str: (2, "string"), bool: (6, "boolean"), list: (3, "ints")}
_FIRST_BLOCK = b"\x08\x00"  # Paddle writes the index even when it is 0.


def encoded(message, /, **fields):
    return MESSAGES[message](**fields).SerializeToString()


def variable(name, *shape, dtype=FLOAT32, persistable=False, lod_level=0):
    content = {"tensor": {"dtype": dtype, "shape": shape}, "lod_level": lod_level}
    return encoded("Variable", name=name, type=encoded("VariableType", kind=7, tensor=content), persistable=persistable)


def attribute(name, value):
    code, field = _FIELDS[type(value)]
    return encoded("Attribute", name=name, type=code, **{field: value})


def op(type, inputs="", outputs="", **attributes):
    """Slots are written `X=a,b Y=c`."""

    def slots(text):
        pairs = (slot.split("=") for slot in text.split())
        return [{"name": name, "variables": variables.split(",")} for name, variables in pairs]

    entries = [attribute(name, value) for name, value in attributes.items()]
    return encoded("Op", type=type, inputs=slots(inputs), outputs=slots(outputs), attributes=entries)


def block(variables=(), ops=()):
    return encoded("Block", parent=-1, variables=variables, ops=ops)


def program(variables, ops, *bodies, feeds="x", fetch="y", version=2006002):
    feeding = [op("feed", "X=feed", f"Out={name}", col=column) for column, name in enumerate(feeds.split())]
    fetching = [op("fetch", f"X={fetch}", "Out=fetch", col=0)] if fetch else []
    top = _FIRST_BLOCK + block(variables, [*reversed(feeding), *ops, *fetching])
    return encoded("Program", blocks=[top, *bodies], version={"number": version})


def translated(data):
    return translate(data, shipped_releases())
