import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import evoflock.trials.environment  # noqa: F401
from evoflock.trials.tasks import TASKS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TASKS)
def test_each_task_passes_the_checker_and_rewards_the_teacher(task):
    env = gymnasium.make(f"evoflock/{task}-v0", render_mode="rgb_array")
    check_env(env.unwrapped)
    _, info = env.reset(seed=3)
    total, over = 0, False
    while not over:
        _, reward, ended, cut_short, info = env.step(info["teacher"])
        total, over = total + reward, ended or cut_short
    assert total == len(info["passed"]) > 0


def test_standing_still_earns_nothing_and_runs_out_of_time():
    env = gymnasium.make("evoflock/road-v0", palette=2)
    env.reset(seed=0)
    steps = [env.step(4) for _ in range(150)]
    assert not any(reward or ended for _, reward, ended, _, _ in steps)
    assert [cut_short for *_, cut_short, _ in steps].index(True) == 149
