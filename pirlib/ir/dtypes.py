"""Element data types, under each of the names that Paddle gives them."""

from __future__ import annotations

from enum import Enum


class DataType(Enum):
    """A dtype. Its value is the name that a dtype attribute holds in a file."""

    type_tag: str | None
    printed: str
    weights_code: int | None
    itemsize: int

    def __new__(
        cls, name: str, tag: str | None = None, printed: str = "", code: int | None = None, size: int = 0
    ) -> DataType:
        dtype = object.__new__(cls)
        dtype._value_ = name
        dtype.type_tag = tag
        dtype.printed = printed
        dtype.weights_code = code
        dtype.itemsize = size
        return dtype

    BOOL = "bool", "0.t_bool", "b", 0, 1
    INT8 = "int8", "0.t_i8", "i8", 21, 1
    UINT8 = "uint8", "0.t_ui8", "u8", 20, 1
    INT16 = "int16", "0.t_i16", "i16", 1, 2
    INT32 = "int32", "0.t_i32", "i32", 2, 4
    INT64 = "int64", "0.t_i64", "i64", 3, 8
    FLOAT16 = "float16", "0.t_f16", "f16", 4, 2
    BFLOAT16 = "bfloat16", "0.t_bf16", "bf16", 22, 2
    FLOAT32 = "float32", "0.t_f32", "f32", 5, 4
    FLOAT64 = "float64", "0.t_f64", "f64", 6, 8
    COMPLEX64 = "complex64", "0.t_c64", "c64", 23, 8
    COMPLEX128 = "complex128", "0.t_c128", "c128", 24, 16
    FLOAT8_E4M3FN = "float8_e4m3fn", "0.t_f8e4m3fn", "f8e4m3fn", 32, 1
    FLOAT8_E5M2 = "float8_e5m2", "0.t_f8e5m2", "f8e5m2", 33, 1
    UINT16 = "uint16", None, "", 36, 2
    UINT32 = "uint32", None, "", 37, 4
    UINT64 = "uint64", None, "", 38, 8
    PSTRING = "pstring"
    UNDEFINED = "Undefined(ALL_DTYPE)"

    def __str__(self) -> str:
        # Paddle holds bfloat16 in uint16 arrays, and prints the two alike.
        return "paddle.bfloat16" if self is DataType.UINT16 else f"paddle.{self.short_name}"

    @property
    def short_name(self) -> str:
        return "Undefined" if self is DataType.UNDEFINED else str(self.value)

    @property
    def numpy_name(self) -> str:
        """The dtype of the array that Paddle hands to NumPy."""
        if self is DataType.BFLOAT16:
            return "uint16"
        return "int8" if self.short_name.startswith("float8") else self.short_name

    @property
    def is_integer(self) -> bool:
        return "int" in self.short_name

    @property
    def is_complex(self) -> bool:
        return self in (DataType.COMPLEX64, DataType.COMPLEX128)

    @property
    def is_half(self) -> bool:
        return self in (DataType.FLOAT16, DataType.BFLOAT16)


DTYPES_BY_NAME = {dtype.value: dtype for dtype in DataType}
DTYPES_BY_TAG = {dtype.type_tag: dtype for dtype in DataType if dtype.type_tag}
