"""For --load: logs each request that a worker answers to the file that OPCONFORM_SPY names."""

from __future__ import annotations

import importlib
import json
import os
from typing import Any

_worker: Any = importlib.import_module("opconform_probe.worker")
_observe = _worker._observe
_log = os.open(os.environ["OPCONFORM_SPY"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def _observe_and_log(request: Any) -> Any:
    # A request that kills its worker stays out of the log.
    requests = request if isinstance(request, list) else request.get("apart", [request])
    # The operators of control cases exist only in the probe.
    lines = "".join(f"{line}\n" for line in map(json.dumps, requests) if "_opconform." not in line)
    replies = _observe(request)
    os.write(_log, lines.encode())
    return replies


_worker._observe = _observe_and_log
