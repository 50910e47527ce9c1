"""segyio_pass.py FILE BYTE_ORDER TRACES reads a file that many traces at a time, plainly and then mapped.

For each it prints the processor's seconds, and the sum of each gather's last sample.
"""

import sys
import time

import segyio


def read(path: str, order: str, traces: int, mapped: bool) -> tuple[float, float]:
    start = time.process_time()
    with segyio.open(path, ignore_geometry=True, endian=order) as f:
        if mapped:
            f.mmap()
        total = sum(float(f.trace.raw[i : i + traces].astype("f4", copy=False)[-1, -1]) for i in range(0, f.tracecount, traces))
    return time.process_time() - start, total


if __name__ == "__main__":
    for mapped in (False, True):
        print(*read(sys.argv[1], sys.argv[2], int(sys.argv[3]), mapped), end=" ")
