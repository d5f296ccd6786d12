"""Operators in the namespace `nights`, whose faults change with $NIGHT as a build's would."""

import os
import signal
from pathlib import Path

import torch
from torch._subclasses.fake_tensor import UnsupportedOperatorException

library = torch.library.Library("nights", "DEF")
IS_LATER = os.environ.get("NIGHT") == "2"
# Taken at import, since workers move to a temporary folder.
WORKSPACE = Path.cwd()


def define(name, is_wrong, real=torch.clone, excess=1):
    def fake(x):
        return x.new_empty(x.numel() + excess) if is_wrong(x) else torch.empty_like(x)

    library.define(name + "(Tensor x) -> Tensor")
    library.impl(name, real, "CPU")
    torch.library.register_fake(f"nights::{name}", fake, lib=library)


def refuse_later(x):
    if IS_LATER:
        raise ValueError("not tonight")
    return x.clone()


def lose_later(_):
    if IS_LATER:
        raise UnsupportedOperatorException(torch.ops.nights.fading.default)
    return False


def stall_on_request(x):
    """Holds the run up, at a known case, for as long as the test wants."""
    if (WORKSPACE / "stall").exists():
        (WORKSPACE / "stalled").touch()
        signal.pause()
    return x.clone()


define("always", lambda _: True)
define("unreached", lambda _: True)
define("mended", lambda _: not IS_LATER)
define("broken", lambda _: IS_LATER)
define("wavering", lambda _: not IS_LATER)
define("ignored", lambda _: IS_LATER)
define("spreading", lambda x: IS_LATER or x.is_floating_point())
define("shrinking", lambda x: not IS_LATER or x.is_floating_point())
define("reshaped", lambda _: True, excess=2 if IS_LATER else 1)
define("creeping", lambda x: IS_LATER or x.numel() == 3)
define("fading", lose_later)
define("sound", lambda _: False)
define("refusing", lambda _: False, refuse_later)
define("stalling", lambda _: False, stall_on_request)
