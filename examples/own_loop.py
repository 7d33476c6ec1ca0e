"""Host a Robot in your own loop: give it frames and the time, and send its motion to the wheels.

The simulator stands in for the camera and the motors here, and a script for the teacher.
"""

from evoflock.learn.recipes import RECIPES
from evoflock.robot.ledger import Ledger
from evoflock.robot.robot import STEP_SECONDS, Mode, Robot
from evoflock.trials.plan import Plan

task = Plan(task="road").build(seed=0)
arena = task.training_arena()
body = arena.bodies[0]
robot = Robot(Ledger("example", simulated=True), RECIPES["default"])

now, agreed = 0.0, 0
for mode in (Mode.TEACH, Mode.AUTO):
    robot.set_mode(mode, now)
    for _ in range(200):
        robot.see(arena.view(body), now)
        robot.attend(now)  # unattended, it would stop after two seconds
        wanted = task.teacher(arena, body)
        if mode is Mode.TEACH:
            robot.drive(wanted, now)
        motion = robot.tick(now)
        arena.drive(body, motion)
        agreed += mode is Mode.AUTO and motion.action is wanted
        for _ in range(10):  # a few slices of learning between two ticks
            robot.learn()
        now += STEP_SECONDS

print(f"By itself, it did as the teacher would in {agreed} of 200 steps.")
