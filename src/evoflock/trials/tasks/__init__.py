"""The tasks, by name."""

from collections.abc import Callable

from evoflock.errors import InputError, unknown
from evoflock.plugins import load_plugin
from evoflock.trials.task import Setup, Task
from evoflock.trials.tasks.ball import OneBall
from evoflock.trials.tasks.balls import BallsAndTape
from evoflock.trials.tasks.road import Road
from evoflock.trials.tasks.trail import Trail
from evoflock.trials.tasks.trick import Trick

TASKS: dict[str, Callable[[Setup], Task]] = {
    "balls": BallsAndTape,
    "ball": OneBall,
    "road": Road,
    "trail": Trail,
    "trick": Trick,
}


def make_task(name: str, setup: Setup) -> Task:
    """Build a task from its name, or from a user's `module:function` or `file.py:function`."""
    if ":" not in name and name not in TASKS:
        raise unknown("task", name, [*TASKS, "module:function", "file.py:function"])
    task = (TASKS.get(name) or load_plugin(name))(setup)
    if not isinstance(task, Task):
        raise InputError(f"{name} must take a Setup and return a Task.")
    if setup.chassis not in task.bodies:
        raise InputError(f"The task {name} is for the body {' or '.join(task.bodies)}.")
    return task
