"""Usage: plain_opinfo.py SECONDS

Runs OpInfo's float32 samples, up to 40 an entry, under CrossRefFakeMode and counts the mismatches.
"""

from __future__ import annotations

import itertools
import logging
import sys
import time
import warnings

import torch
from torch._subclasses.fake_utils import CrossRefFakeMode
from torch.testing._internal.common_methods_invocations import op_db


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    started, samples, mismatched = time.monotonic(), 0, set()
    for entry in op_db:
        if time.monotonic() - started > float(sys.argv[1]):
            break
        if torch.float32 not in entry.supported_dtypes("cpu"):
            continue
        for sample in itertools.islice(entry.sample_inputs("cpu", torch.float32), 40):
            samples += 1
            try:
                with CrossRefFakeMode(only_check_ops_with_meta=False):
                    entry(sample.input, *sample.args, **sample.kwargs)
            except Exception as error:
                if "When comparing the output of" in str(error):
                    mismatched.add(entry.name)
    print(f"OpInfo under CrossRefFakeMode: {samples} samples in {time.monotonic() - started:.0f} s")
    print(f"its entries with a mismatch: {len(mismatched)}", *sorted(mismatched))


if __name__ == "__main__":
    main()
