"""The one thing that a teacher most needs to hear, in the robot's plain words."""

from collections import Counter
from collections.abc import Sequence

from evoflock.learn.actions import Action, Motion
from evoflock.learn.brain import FAMILIAR
from evoflock.learn.lessons import Kind, Lesson
from evoflock.robot.robot import Mode, Robot

FEW = 4  # lessons of one action
PLENTY = 60  # in all
UNSURE = 0.5
DOING = {
    Action.FORWARD: "going forward",
    Action.LEFT: "turning left",
    Action.RIGHT: "turning right",
    Action.BACK: "going back",
    Action.STOP: "stopping",
}


def advise(robot: Robot, motion: Motion, taught: Counter[Action], doubted: int) -> str:
    """`taught` counts the actions that it was shown, and `doubted` the likely mistakes."""
    if obstacle := robot.why_still or _not_learning(robot):
        return obstacle
    if robot.mode is Mode.VISION:
        return "Keep the road right in front of me and drive, so that I learn what it looks like."
    if robot.mode is Mode.CLICKER:
        return "I try one thing at a time. Tell me whether it was good or bad."
    if robot.mode is Mode.AUTO and robot.is_steered:
        return "You are steering, and I am learning from it. Let go, and I will drive."
    decision = robot.decision()
    if decision and decision.familiarity < FAMILIAR:
        return "This place is new to me."
    if not decision and not robot.training.feed.count:
        if robot.mode is Mode.TEACH:
            return "Drive me. Each move is a lesson."
        return "I have no lessons yet. Choose Teach, then drive me."
    if not decision:
        return robot.training.learner.waiting_for() if robot.training.settled else "I am learning."
    scarce = _scarce_action(robot, taught)
    if scarce and taught.total() < PLENTY:  # later, the task may simply not call for it
        if taught[scarce]:
            return f"I have few lessons in {DOING[scarce]}. Show me some more."
        return f"I have no lessons in {DOING[scarce]} yet."
    if decision.confidence < UNSURE:
        return "I am not sure what to do here. A lesson would help."
    if robot.mode is Mode.AUTO and not any(motion):
        return "I think I should stand still here. If that is wrong, steer me."
    if robot.mode is Mode.AUTO:
        return "I am driving. If I go wrong, take over, and I will learn from it."
    if doubted:
        return f"{doubted} of my lessons may be wrong. Look under Lessons."
    if scarce:
        return f"Try Auto. If the task calls for {DOING[scarce]}, teach me that first."
    return "I know what to do here. Try Auto."


def acknowledge(clicks: Sequence[Lesson]) -> str:
    """Say what one click has taught. It may be shared among several acts."""
    click = max(clicks, key=lambda one: one.credit)
    verdict, amount = ("Good", "more") if click.kind is Kind.GOOD else ("Bad", "less")
    return f"{verdict}: I will do {amount} {DOING[click.action]} in places like that."


def _not_learning(robot: Robot) -> str:
    """Say why driving it teaches nothing, to a person who may well think that it does."""
    if robot.interrupted and robot.is_steered:
        return f"These moves are not lessons. Choose {robot.interrupted.title()} to go on."
    if robot.interrupted:
        return f"I was stopped. Choose {robot.interrupted.title()} to go on."
    choices = robot.training.choices
    if robot.mode in (Mode.TEACH, Mode.CLICKER) or (robot.mode is Mode.AUTO and robot.is_steered):
        if robot.recorder.skill in choices.muted_skills:
            return "This skill is unticked under Brain, so I keep its lessons but do not use them."
        if robot.ledger.robot in choices.muted_robots:
            return "I am muted under Fleet, so I keep my lessons but do not use them."
    return ""


def _scarce_action(robot: Robot, taught: Counter[Action]) -> Action | None:
    training = robot.training
    if training.base or training.offers or training.taught_by > training.feed.count:
        return None  # it knows more than its lessons tell
    wanted = [Action.FORWARD, Action.LEFT, Action.RIGHT]
    if taught.total() < PLENTY:  # by then, a teacher who has not taught stopping has no use for it
        wanted.append(Action.STOP)
    action = min(wanted, key=lambda one: taught[one])
    return action if taught[action] < FEW else None
