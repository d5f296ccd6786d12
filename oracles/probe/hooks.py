"""The library of devices/programs/hooks.h. It must be loaded before torch to guard its memory."""

from __future__ import annotations

import ctypes
from typing import Any

_TEXT, _ADDRESS, _SIZE, _INT = ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "attach": (_TEXT, [_TEXT, _TEXT]),
    "read": (_TEXT, [_ADDRESS, _ADDRESS, _SIZE]),
    "begin": (None, [_INT]),
    "end": (_TEXT, []),
    "test": (_TEXT, [_INT, _ADDRESS, _SIZE]),
}
_functions: dict[str, Any] = {}


def load(path: str, guards_cpu: bool) -> None:
    library = ctypes.CDLL(path, ctypes.RTLD_GLOBAL if guards_cpu else ctypes.RTLD_LOCAL)
    for name, (result, parameters) in _SIGNATURES.items():
        function = _functions[name] = getattr(library, f"oc_hook_{name}")
        function.restype, function.argtypes = result, parameters


def call(name: str, *arguments: object) -> str | None:
    text = _functions[name](*arguments)
    return None if text is None else str(text.decode(errors="replace"))
