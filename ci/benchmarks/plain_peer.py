"""Usage: plain_peer.py search PEER FIRST CPU_SECONDS | plain_peer.py again PEER NUMBER

`search` prints each trial's number and the time so far, and after the trial its outcome. `again`
prints the operator of each beginning of one trial until one is wrong, and else an empty line.
"""

from __future__ import annotations

import contextlib
import itertools
import logging
import os
import signal
import sys
import warnings
from typing import Any

import torch
from peer_trials import PEERS

TRIAL_TIMEOUT_S = 60


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _outcome(peer: Any, number: int) -> str:
    try:
        return "wrong" if peer.trial(number).is_wrong() else "right"
    except Exception:
        return "raised"


def search(peer: Any, first: int, seconds: int) -> None:
    start = _cpu_seconds()
    for number in itertools.count(first):
        if (spent := _cpu_seconds() - start) > seconds:
            return
        print(f"\ntrial {number} {spent:.0f}", end=" ", flush=True)
        signal.alarm(TRIAL_TIMEOUT_S)
        print(_outcome(peer, number), flush=True)


def again(peer: Any, number: int) -> None:
    whole = peer.trial(number)
    for trial in (*whole.shorter(), whole):
        print(trial.operator, flush=True)
        with contextlib.suppress(Exception):
            if trial.is_wrong():
                return
    print()


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    os.environ.update(CONDA_PREFIX=sys.prefix, TORCHINDUCTOR_COMPILE_THREADS="1")
    torch.set_num_threads(1)
    verb, name, *numbers = sys.argv[1:]
    peer = PEERS[name]()
    # Like a sweep's template, this pays for the compiler's start before the time runs.
    torch.compile(torch.sin)(torch.ones(64))
    (search if verb == "search" else again)(peer, *map(int, numbers))


if __name__ == "__main__":
    main()
