"""The errors of rtm's traces and of Devito's against the exact solution in a velocity gradient (Pekeris 1946).

It reads a Work as JSON, with rtm's traces beside it, and prints the median misfit of each program. Devito gets so
wide a border that nothing returns from it, so its error is that of its grid and its time step alone.
"""

import json
import sys

import numpy as np
from devito import Eq, Operator, SparseTimeFunction
from numpy.typing import NDArray
from peer import Work, medium

BORDER = 40  # cells
DELAY = 0.15  # s
Traces = NDArray[np.float64]


def ricker(w: Work, times: Traces) -> Traces:
    phase = (np.pi * w.peak * (times - DELAY)) ** 2
    return np.asarray((1 - 2 * phase) * np.exp(-phase))


def median_misfit(w: Work, traces: Traces, interval: float) -> float:
    gradient = (w.speeds[1] - w.speeds[0]) / (w.spacing * (w.shape[2] - 1))
    to_zero_speed = np.array([0, 0, w.speeds[0] / gradient])
    source, samples = w.sources[0] + to_zero_speed, 8 * traces.shape[1]
    spectrum = np.fft.rfft(ricker(w, interval * np.arange(samples, dtype=float)))
    omega = 2 * np.pi * np.fft.rfftfreq(samples, interval)
    misfits = []
    for trace, receiver in zip(traces, w.receivers + to_zero_speed, strict=True):
        distance, to_image = np.linalg.norm(receiver - source), np.linalg.norm(receiver - source * [1, 1, -1])
        amplitude = np.sqrt(source[2] * receiver[2]) / (2 * np.pi * distance * to_image)
        travel_time = 2 / gradient * np.arctanh(distance / to_image)
        response = amplitude * np.exp(-travel_time * np.sqrt(gradient**2 / 4 - omega**2 + 0j))
        exact = np.fft.irfft(spectrum * response, samples)[: len(trace)]
        misfits.append(np.linalg.norm(trace - exact) / np.linalg.norm(exact))
    return float(np.median(misfits))


def devito_traces(w: Work) -> Traces:
    gain, u = medium(w, BORDER)
    steps = round(w.duration / w.step)
    source, receivers = (
        SparseTimeFunction(name=name, grid=u.grid, nt=steps + 1, npoint=len(points), coordinates=np.array(points), interpolation="sinc", r=4)
        for name, points in (("source", w.sources), ("receivers", w.receivers))
    )
    speed_at_source = np.interp(w.sources[0][2], [0, w.spacing * (w.shape[2] - 1)], w.speeds)
    source.data[:, 0] = ricker(w, w.step * np.arange(steps + 1, dtype=float)) * (speed_at_source * w.step) ** 2 / w.spacing**3
    update = Eq(u.forward, 2 * u - u.backward + gain * u.laplace)
    Operator([update] + source.inject(u.forward, source) + receivers.interpolate(u), subs=u.grid.spacing_map).apply(time_m=0, time_M=steps)
    return np.array(receivers.data, dtype=float).T


if __name__ == "__main__":
    given = json.load(sys.stdin)
    work = Work(**given["work"])
    ours = np.reshape(given["traces"], (len(work.receivers), -1))
    print(median_misfit(work, ours, given["interval"]), median_misfit(work, devito_traces(work), work.step))
