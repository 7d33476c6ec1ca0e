"""Time closed-loop robot steps in several simulators.

A disc robot with differential drive and 6 range rays drives round a walled room
with 8 boxes, steered by a linear controller. A step is one robot sensing, deciding,
moving and being checked for collisions. Prints one JSON line.
"""

import argparse
import contextlib
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOM, BOX, RADIUS, RANGE, DT, STEPS = 2.0, 0.2, 0.1, 1.0, 0.1, 200  # ROOM, BOX: half sides
BOXES = [(x, y) for x in (-1.2, 0.0, 1.2) for y in (-1.2, 0.0, 1.2) if x or y]
ANGLES = np.linspace(-np.pi / 3, np.pi / 3, 6, dtype=np.float32)
HEADING = 0.3
GAINS = np.array(
    [[0.0, 0.05, 0.1, 0.1, 0.05, 0.0], [-0.6, -0.9, -1.0, 0.7, 0.9, 0.6]], dtype=np.float32
)
BIAS = np.array([-0.06, 0.3], dtype=np.float32)  # (speed, turn rate) = GAINS @ ranges + BIAS

Array = Any  # a NumPy, JAX or torch array
Episode = Callable[[], float]  # runs STEPS steps, returns the mean distance driven


def controllers(batch: int) -> Array:
    """Return a slightly different gain matrix for each robot."""
    noise = np.random.default_rng(0).normal(0, 0.01, (batch, *GAINS.shape))
    return (GAINS + noise).astype(np.float32)


def ir_sim(batch: int) -> Episode:
    """Headless, one robot, which stops for good if it hits anything."""
    with contextlib.redirect_stdout(sys.stderr):  # it prints notes about plot backends
        import irsim

    if batch != 1:
        raise SystemExit("ir-sim runs one world at a time: use --batch 1")
    corners = [[0, 0], [2 * ROOM, 0], [2 * ROOM, 2 * ROOM], [0, 2 * ROOM], [0, 0]]
    box = {"name": "rectangle", "length": 2 * BOX, "width": 2 * BOX}
    lidar = {"name": "lidar2d", "range_max": RANGE, "angle_range": 2 * np.pi / 3, "number": 6}
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": RADIUS},
        "state": [ROOM, ROOM, HEADING],
        "goal": [-10, -10, 0],
        "vel_min": [-4, -4],
        "vel_max": [4, 4],
        "sensors": [lidar],
    }
    walls = {"shape": {"name": "linestring", "vertices": corners}, "state": [0, 0, 0]}
    boxes = [{"shape": box, "state": [x + ROOM, y + ROOM, 0]} for x, y in BOXES]
    world = {"width": 2 * ROOM, "height": 2 * ROOM, "step_time": DT}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "room.yaml")
        path.write_text(json.dumps({"world": world, "robot": [robot], "obstacle": [walls, *boxes]}))
        env = irsim.make(str(path), headless=True, log_level="ERROR")
    gains = controllers(1)[0]

    def episode() -> float:
        env.reset()
        path = []
        for _ in range(STEPS):
            env.step((gains @ env.get_lidar_scan()["ranges"] + BIAS)[:, None])
            path.append(env.robot.state[:2, 0].copy())
        return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())

    return episode


def vmas(batch: int) -> Episode:
    """Vectorised worlds and lidar, with force-based contacts and one substep."""
    import torch
    from vmas import make_env
    from vmas.simulator.core import Agent, Box, Landmark, Line, Sphere, World
    from vmas.simulator.dynamics.diff_drive import DiffDrive
    from vmas.simulator.scenario import BaseScenario
    from vmas.simulator.sensors import Lidar

    walls = [(0, ROOM, 0), (0, -ROOM, 0), (ROOM, 0, np.pi / 2), (-ROOM, 0, np.pi / 2)]
    poses = [(0, 0, HEADING), *walls, *((x, y, 0) for x, y in BOXES)]

    class Room(BaseScenario):
        def make_world(self, batch_dim: int, device: Any, **_: Any) -> Any:
            world = World(batch_dim, device, dt=DT, drag=0.0)
            lidar = Lidar(world, -np.pi / 3, np.pi / 3, n_rays=6, max_range=RANGE)
            drive = DiffDrive(world, integration="euler")
            world.add_agent(
                Agent("robot", Sphere(RADIUS), u_range=4.0, sensors=[lidar], dynamics=drive)
            )
            shapes = [Line(2 * ROOM) for _ in walls] + [Box(2 * BOX, 2 * BOX) for _ in BOXES]
            for index, shape in enumerate(shapes):
                world.add_landmark(Landmark(f"obstacle{index}", shape=shape, collide=True))
            return world

        def reset_world_at(self, env_index: int | None = None) -> None:
            for entity, pose in zip(
                [*self.world.agents, *self.world.landmarks], poses, strict=False
            ):
                state = torch.tensor(pose, dtype=torch.float32)
                entity.set_pos(state[:2], batch_index=env_index)
                entity.set_rot(state[2:], batch_index=env_index)

        def observation(self, agent: Any) -> Array:
            return agent.sensors[0].measure()

        def reward(self, agent: Any) -> Array:
            return agent.state.vel.norm(dim=1) * DT

    env = make_env(Room(), num_envs=batch, device="cpu", seed=0)
    gains, bias = torch.from_numpy(controllers(batch)), torch.from_numpy(BIAS)

    @torch.inference_mode()
    def episode() -> float:
        ranges, driven = env.reset(), torch.zeros(batch)
        for _ in range(STEPS):
            ranges, rewards, _, _ = env.step([(gains * ranges[0][:, None]).sum(2) + bias])
            driven += rewards[0]
        return float(driven.mean())

    return episode


def plain_jax(batch: int, devices: int = 1) -> Episode:
    """jit + vmap + scan with axis-aligned boxes; a move into an obstacle is refused."""
    os.environ.setdefault("XLA_FLAGS", "--xla_cpu_prefer_vector_width=512")
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_num_cpu_devices", devices)

    def step(state: Array, gains: Array) -> Array:
        x, y, heading, driven = state
        cos, sin = jax.lax.optimization_barrier((jnp.cos(heading), jnp.sin(heading)))
        speed, turn = BIAS
        for ray, angle in enumerate(ANGLES):
            over_x = 1 / (cos * np.cos(angle) - sin * np.sin(angle))
            over_y = 1 / (sin * np.cos(angle) + cos * np.sin(angle))
            span_x, span_y = jnp.abs(over_x), jnp.abs(over_y)
            reach = jnp.minimum(ROOM * span_x - x * over_x, ROOM * span_y - y * over_y)
            reach = jnp.minimum(reach, RANGE)
            for box_x, box_y in BOXES:
                mid_x, mid_y = (box_x - x) * over_x, (box_y - y) * over_y
                enter = jnp.maximum(mid_x - BOX * span_x, mid_y - BOX * span_y)
                leave = jnp.minimum(mid_x + BOX * span_x, mid_y + BOX * span_y)
                reach = jnp.where((enter >= 0) & (enter <= leave) & (enter < reach), enter, reach)
            speed, turn = speed + gains[0, ray] * reach, turn + gains[1, ray] * reach
        speed, turn = jax.lax.optimization_barrier((speed, turn))
        to_x, to_y = x + DT * speed * cos, y + DT * speed * sin
        free = jnp.maximum(jnp.abs(to_x), jnp.abs(to_y)) < ROOM - RADIUS
        for box_x, box_y in BOXES:
            gap_x = jnp.maximum(jnp.abs(to_x - box_x) - BOX, 0)
            gap_y = jnp.maximum(jnp.abs(to_y - box_y) - BOX, 0)
            free &= gap_x**2 + gap_y**2 > RADIUS**2
        return (
            jnp.where(free, to_x, x),
            jnp.where(free, to_y, y),
            heading + DT * turn,
            driven + free * DT * jnp.abs(speed),
        )

    def rollout(gains: Array) -> Array:
        start = tuple(jnp.float32(value) for value in (0, 0, HEADING, 0))
        return jax.lax.scan(lambda s, _: (step(s, gains), None), start, length=STEPS)[0][3]

    shards = np.stack(np.split(np.moveaxis(controllers(batch), 0, 2), devices, axis=2))
    batched = jax.vmap(rollout, in_axes=2)
    if devices == 1:
        run, gains = jax.jit(batched), jnp.asarray(shards[0])
    else:
        run, gains = jax.pmap(batched), jax.pmap(lambda shard: shard)(shards)
    return lambda: float(np.asarray(run(gains)).mean())


PEERS: dict[str, Callable[[int], Episode]] = {
    "ir-sim": ir_sim,
    "vmas": vmas,
    "jax": plain_jax,
    "jax-2-devices": lambda batch: plain_jax(batch, devices=2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--batch", type=int, default=1, help="robots, each in its own room")
    parser.add_argument("--seconds", type=float, default=1.0, help="length of each repeat")
    args = parser.parse_args()

    start = time.perf_counter()
    episode = PEERS[args.peer](args.batch)
    driven = episode()
    warmup = time.perf_counter() - start

    rates, cores = [], []
    for _ in range(3):
        start, cpu, done = time.perf_counter(), time.process_time(), 0
        while (elapsed := time.perf_counter() - start) < args.seconds:
            driven = episode()
            done += STEPS * args.batch
        rates.append(done / elapsed)
        cores.append((time.process_time() - cpu) / elapsed)
    result = {
        "peer": args.peer,
        "batch": args.batch,
        "steps_per_s": round(statistics.median(rates)),
        "repeats": [round(rate) for rate in rates],
        "warmup_s": round(warmup, 2),
        "cores_busy": round(statistics.median(cores), 2),
        "metres_driven": round(driven, 2),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
