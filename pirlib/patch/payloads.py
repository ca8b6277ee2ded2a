"""Attribute values and types as patch files spell them."""

from __future__ import annotations

import math

from pirlib.ir.attributes import COMPLEX_KINDS, FLOAT_KINDS, INTEGER_KINDS, Attribute, AttrKind, Place
from pirlib.ir.dtypes import DTYPES_BY_NAME, DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import BasicType, TensorType, Type, VectorType
from pirlib.patch.actions.retyping import fits_integer
from pirlib.yaml_source import Located

PAYLOAD_KEYS = ("data", "default")

ATTRIBUTE_KINDS = {
    "pir::BoolAttribute": AttrKind.BOOL,
    "pir::Int32Attribute": AttrKind.I32,
    "pir::Int64Attribute": AttrKind.I64,
    "pir::IndexAttribute": AttrKind.INDEX,
    "pir::FloatAttribute": AttrKind.F32,
    "pir::DoubleAttribute": AttrKind.F64,
    "pir::Complex64Attribute": AttrKind.C64,
    "pir::Complex128Attribute": AttrKind.C128,
    "pir::StrAttribute": AttrKind.STR,
    "pir::TensorNameAttribute": AttrKind.TENSORNAME,
    "pir::ArrayAttribute": AttrKind.ARRAY,
    "pir::TypeAttribute": AttrKind.TYPE,
    "paddle::dialect::IntArrayAttribute": AttrKind.INTARRAY,
    "paddle::dialect::DataTypeAttribute": AttrKind.DTYPE,
    "paddle::dialect::ScalarAttribute": AttrKind.SCALAR,
    "paddle::dialect::PlaceAttribute": AttrKind.PLACE,
    "paddle::dialect::DataLayoutAttribute": AttrKind.LAYOUT,
}
BASIC_TYPES = {
    "pir::BoolType": "0.t_bool",
    "pir::Int8Type": "0.t_i8",
    "pir::UInt8Type": "0.t_ui8",
    "pir::Int16Type": "0.t_i16",
    "pir::Int32Type": "0.t_i32",
    "pir::Int64Type": "0.t_i64",
    "pir::IndexType": "0.t_index",
    "pir::Float16Type": "0.t_f16",
    "pir::BFloat16Type": "0.t_bf16",
    "pir::Float32Type": "0.t_f32",
    "pir::Float64Type": "0.t_f64",
    "pir::Float8E4M3FNType": "0.t_f8e4m3fn",
    "pir::Float8E5M2Type": "0.t_f8e5m2",
    "pir::Complex64Type": "0.t_c64",
    "pir::Complex128Type": "0.t_c128",
    "pir::StackType": "2.t_stack",
    "pir::InletType": "2.t_inlet",
    "pir::OutletType": "2.t_outlet",
}
_TENSOR = "pir::DenseTensorType"
_VECTOR = "pir::VectorType"
_DTYPES = DTYPES_BY_NAME | {f"phi::DataType::{dtype.name}": dtype for dtype in DataType}
_DTYPES["phi::DataType::ALL_DTYPE"] = DataType.UNDEFINED
_LAYOUTS = {f"phi::DataLayout::k{name}": name for name in ("NCHW", "NHWC", "NCDHW", "NDHWC")}
_LAYOUTS |= {f"phi::DataLayout::{name}": name for name in ("STRIDED", "SPARSE_COO", "SPARSE_CSR", "PSTRING_UNION")}
_LAYOUTS["phi::DataLayout::kAnyLayout"] = "Undefined(AnyLayout)"
_LAYOUTS |= {name: name for name in _LAYOUTS.values()}
_SCALAR_KINDS = {
    DataType.BOOL: AttrKind.BOOL,
    DataType.INT32: AttrKind.I32,
    DataType.INT64: AttrKind.I64,
    DataType.FLOAT32: AttrKind.F32,
    DataType.FLOAT64: AttrKind.F64,
    DataType.COMPLEX64: AttrKind.C64,
    DataType.COMPLEX128: AttrKind.C128,
}


def payload_of(fields: dict[str, Located]) -> Located | None:
    """Paddle 3.0.0 reads `default:` and later releases `data:`; we read either."""
    given = [fields[key] for key in PAYLOAD_KEYS if key in fields and not fields[key].is_null]
    if len(given) == 2 and given[0].convert(object) != given[1].convert(object):
        raise given[1].error("'data' and 'default' differ; keep one")
    return given[0] if given else None


def typed(spec: Located) -> tuple[Located, Located | None]:
    """Split `{type: T, data: D}`, or a bare type name, into the name and the payload."""
    if not spec.is_mapping:
        return spec, None
    fields = spec.mapping(required=("type",), optional=PAYLOAD_KEYS)
    return fields["type"], payload_of(fields)


def attribute_kind(name: Located) -> AttrKind:
    return ATTRIBUTE_KINDS[name.choice("attribute type", ATTRIBUTE_KINDS)]


def element_kind(name: Located, payload: Located | None) -> AttrKind | None:
    """For an array whose first element has a type but no value, return that type: all elements get it."""
    if attribute_kind(name) is not AttrKind.ARRAY or payload is None or not payload.items():
        return None
    elements = [typed(element) for element in payload.items()]
    kinds = [attribute_kind(element_name) for element_name, _ in elements]
    return kinds[0] if elements[0][1] is None else None


def read_attribute(name: Located, payload: Located | None) -> Attribute:
    kind = attribute_kind(name)
    if payload is None:
        raise name.error(f"a {name.text()} needs a value here; give it under 'data'")
    return _attribute(kind, payload)


def _attribute(kind: AttrKind, payload: Located) -> Attribute:
    if kind is AttrKind.SCALAR:
        return _scalar(payload)
    if kind in INTEGER_KINDS:
        return Attribute(kind, _integer(payload, kind))
    if kind in FLOAT_KINDS:
        return Attribute(kind, _float(payload, single=kind is AttrKind.F32))
    if kind in COMPLEX_KINDS:
        parts = [_float(part, single=kind is AttrKind.C64) for part in payload.one_or_more()]
        if len(parts) not in (1, 2) or not all(map(math.isfinite, parts)):
            raise payload.error("a complex number is [real, imaginary], both finite")
        return Attribute(kind, complex(*parts))
    return Attribute(kind, _other_value(kind, payload))


def _other_value(kind: AttrKind, payload: Located) -> object:
    match kind:
        case AttrKind.BOOL:
            return payload.boolean()
        case AttrKind.ARRAY:
            return tuple(read_attribute(*typed(element)) for element in payload.items())
        case AttrKind.TYPE:
            return read_type(*typed(payload))
        case AttrKind.INTARRAY:
            return _integers(payload)
        case AttrKind.DTYPE:
            return _dtype(payload)
        case AttrKind.PLACE:
            allocation, device, custom_name = payload.items(3)
            return Place(_integer(allocation, AttrKind.I32), _integer(device, AttrKind.I32), custom_name.text())
        case AttrKind.LAYOUT:
            return _LAYOUTS[payload.choice("layout", _LAYOUTS)]
        case _:
            return payload.text()


def _scalar(payload: Located) -> Attribute:
    """Paddle's loader turns a scalar into the plain attribute, so that is what we write."""
    items = payload.one_or_more()
    if len(items) == 1:
        name, value = typed(items[0])
    elif len(items) == 2:  # The early form: [dtype, value].
        name, value = items
    else:
        raise payload.error("a scalar is [{type: phi::DataType::FLOAT32, data: 1.5}]")
    if _dtype(name) not in _SCALAR_KINDS or value is None:
        raise name.error(f"a scalar needs a value and one of {', '.join(d.short_name for d in _SCALAR_KINDS)}")
    return _attribute(_SCALAR_KINDS[_dtype(name)], value)


def _dtype(name: Located) -> DataType:
    return _DTYPES[name.choice("dtype", _DTYPES)]


def _integer(payload: Located, kind: AttrKind) -> int:
    if not fits_integer(payload.integer(), kind):
        raise payload.error(f"{payload.text()} does not fit {kind.label}")
    return payload.integer()


def _integers(payload: Located) -> tuple[int, ...]:
    return tuple(_integer(item, AttrKind.I64) for item in payload.items())


def _float(payload: Located, *, single: bool) -> float:
    value = to_float32(payload.number()) if single else payload.number()
    if math.isinf(value) and "inf" not in payload.text().lower():
        raise payload.error(f"{payload.text()} is too large for this type")
    return value


def read_type(name: Located, payload: Located | None) -> Type:
    if name.choice("type", [*BASIC_TYPES, _TENSOR, _VECTOR]) in BASIC_TYPES:
        return BasicType(BASIC_TYPES[name.text()])
    if payload is None:
        raise name.error(f"a {name.text()} needs its parts; give them under 'data'")
    if name.text() == _VECTOR:
        return VectorType(tuple(read_type(*typed(member)) for member in payload.items()))
    element, shape, layout, lod, offset = payload.items(5)
    return TensorType(
        read_type(*typed(element)),
        _integers(shape),
        _LAYOUTS[layout.choice("layout", _LAYOUTS)],
        tuple(map(_integers, lod.items())),
        _integer(offset, AttrKind.I64),
    )
