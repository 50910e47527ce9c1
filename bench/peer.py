"""Devito on the work that devito_test.go times: it reads a Work as JSON, and prints its seconds and peak bytes.

Compiling, choosing block sizes and touching memory for the first time are not timed.
"""

import json
import resource
import sys
import time
from dataclasses import dataclass, field

import numpy as np
from devito import Buffer, ConditionalDimension, Eq, Function, Grid, Inc, Operator, SparseTimeFunction, TimeFunction
from examples.seismic import demo_model, setup_geometry
from examples.seismic.tti import AnisotropicWaveSolver

SPONGE = 20  # cells


@dataclass
class Work:
    """Bare steps, or with sources a migration, in metres and seconds."""

    shape: tuple[int, ...]
    order: int
    physics: str = "iso"
    steps: int = 0
    spacing: float = 10
    speeds: tuple[float, float] = (1400, 3600)
    step: float = 0.001
    duration: float = 0
    peak: float = 0
    sources: list[list[float]] = field(default_factory=list)
    receivers: list[list[float]] = field(default_factory=list)


class Pass:
    """An operator, with the block sizes that were fastest in a short trial."""

    def __init__(self, operator: Operator, shape: tuple[int, ...], **fixed: float) -> None:
        self.operator, self.fixed = operator, fixed
        _ = operator.cfunction  # compiles it
        names = [p.name for p in operator.parameters if p.name.endswith("blk0_size")]
        sizes = [s for s in [(8, 8), (16, 16), (32, 8), (64, 32), (128, 8)] if s[0] <= shape[0] and s[1] <= shape[1]]
        choices = [{name: size[name[0] == "y"] for name in names} for size in sizes]
        self.fixed = fixed | min(choices, key=lambda blocks: self.seconds(1, 4, **blocks))

    def seconds(self, first: int, last: int, **blocks: int) -> float:
        start = time.perf_counter()
        self.operator.apply(time_m=first, time_M=last, **self.fixed, **blocks)
        return time.perf_counter() - start


def medium(w: Work, pad: int) -> tuple[Function, TimeFunction]:
    """Returns v²·dt², which grows with depth, and a wavefield of two levels."""
    shape = tuple(n + 2 * pad for n in w.shape)
    grid = Grid(shape=shape, extent=tuple(w.spacing * (n - 1) for n in shape), origin=(-pad * w.spacing,) * len(shape))
    gain = Function(name="gain", grid=grid, space_order=0)
    gain.data[:] = (np.pad(np.linspace(*w.speeds, w.shape[-1]), pad, "edge") * w.step) ** 2
    return gain, TimeFunction(name="u", grid=grid, time_order=2, space_order=w.order, save=Buffer(2))


def isotropic(w: Work) -> float:
    gain, u = medium(w, 0)
    u.data[:] = np.random.default_rng(0).standard_normal(w.shape, dtype="f")
    operator = Operator([Eq(u.forward, 2 * u - u.backward + gain * u.laplace)], subs=u.grid.spacing_map)
    return Pass(operator, w.shape).seconds(1, w.steps)


def tilted(w: Work) -> float:
    """Devito's own example, with almost no layers."""
    model = demo_model("layers-tti", shape=tuple(n - 4 for n in w.shape), spacing=(w.spacing,) * 3, nbl=2, space_order=w.order)
    operator = AnisotropicWaveSolver(model, setup_geometry(model, 100), space_order=w.order).op_fwd()
    return Pass(operator, w.shape, dt=model.critical_dt).seconds(1, w.steps)


def tilted_migration(w: Work) -> float:
    """Only the time steps of its two propagations, with their sponge, at the rate of a short trial."""
    trial = Work(shape=tuple(n + 2 * SPONGE for n in w.shape), order=w.order, steps=20)
    return tilted(trial) / trial.steps * 2 * w.duration / w.step


def migration(w: Work) -> float:
    """With a thin sponge, sinc interpolation, and snapshots in memory at the band's Nyquist rate."""
    gain, u = medium(w, SPONGE)
    grid, steps, every = u.grid, round(w.duration / w.step), int(1 / (5 * w.peak * w.step))
    kept, image = (Function(name=name, grid=grid, space_order=0) for name in ("kept", "image"))
    depths = np.meshgrid(*(np.pad(np.zeros(n), SPONGE, "linear_ramp", end_values=1) for n in w.shape), indexing="ij", sparse=True)
    kept.data[:] = 1 / (1 + 0.1 * sum(d**2 for d in depths))
    frames = ConditionalDimension("frame", parent=grid.time_dim, factor=every)
    snapshots = TimeFunction(name="snapshots", grid=grid, time_dim=frames, time_order=0, space_order=0, save=steps // every + 1)
    snapshots.data[:] = 0

    def propagation(name: str, points: list[list[float]], new: Function, old: Function, also: Eq) -> tuple[SparseTimeFunction, Pass]:
        stations = SparseTimeFunction(name=name, grid=grid, nt=steps + 1, npoint=len(points), coordinates=np.array(points), interpolation="sinc", r=4)
        stations.data[:] = np.random.default_rng(0).standard_normal(stations.shape)
        update = Eq(new, kept * (2 * u + gain * u.laplace) - (2 * kept - 1) * old)
        return stations, Pass(Operator([update] + stations.inject(new, stations) + [also], subs=grid.spacing_map), grid.shape)

    source, forward = propagation("source", w.sources[:1], u.forward, u.backward, Eq(snapshots, u))
    _, backward = propagation("receivers", w.receivers, u.backward, u.forward, Inc(image, snapshots * u))
    seconds = 0.0
    for position in w.sources:
        source.coordinates.data[0] = position
        for one in (forward, backward):
            u.data[:] = 0
            seconds += one.seconds(0, steps)
    return seconds


if __name__ == "__main__":
    work = Work(**json.load(sys.stdin))
    work.shape = tuple(work.shape)
    steps, shots = (tilted, tilted_migration) if work.physics == "tti" else (isotropic, migration)
    run = shots if work.sources else steps
    print(run(work), 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
