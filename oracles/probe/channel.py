"""Messages to and from the harness: two lengths, a JSON text, then raw bytes."""

from __future__ import annotations

import array
import json
import socket
import struct
from typing import Any

_HEADER = struct.Struct("=II")
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.socket = socket.socket(fileno=descriptor)
        self.socket.set_inheritable(False)
        self.passed_descriptors = array.array("i")

    def send(self, message: object, raw: bytes | bytearray = b"") -> None:
        text = _encode(message).encode()
        self.socket.sendall(_HEADER.pack(len(text), len(raw)) + text + raw)

    def receive(self) -> Any:
        """Raises EOFError once the harness is gone."""
        length, _ = _HEADER.unpack(self._read(_HEADER.size))
        return json.loads(self._read(length))

    def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            chunk, control, _, _ = self.socket.recvmsg(count - len(data), socket.CMSG_SPACE(16))
            if not chunk:
                raise EOFError
            for _, _, descriptors in control:
                self.passed_descriptors = array.array("i", descriptors)
            data += chunk
        return data


def clean_text(text: str, limit: int = 2000) -> str:
    """JSON parsers refuse lone surrogates and NUL."""
    return text[:limit].encode("utf-8", "replace").decode().replace("\0", "\\0")
