"""Keeps a learner in step with the ledger and with the teacher's choices."""

from collections.abc import Callable

import msgspec

from evoflock.learn.brain import Brain
from evoflock.learn.crop import Crop, cropped, cropped_lessons
from evoflock.learn.envelope import Envelope, EnvelopeSampler, merged
from evoflock.learn.layers import layered
from evoflock.learn.learner import Learner, Recipe
from evoflock.progress import Progress, silent
from evoflock.robot.choices import Choices
from evoflock.robot.feed import Feed
from evoflock.robot.inventory import Inventory
from evoflock.robot.ledger import Ledger


class Training:
    is_remote = False  # whether `work` only fetches what another process has learned
    pool = ""  # names the robots that drive by one brain with this one, if there are any

    def __init__(self, ledger: Ledger, recipe: Recipe, seed: int, crop: Crop | None = None) -> None:
        self.ledger = ledger
        self._crop = crop
        self.recipe = recipe
        self.seed = seed
        self.choices = Choices()
        self._inventory = Inventory(ledger, self.choices)
        self.base: Brain | None = None
        self.offers: dict[str, Brain] = {}  # the latest from each peer
        self._offered: tuple[Brain | None, Brain | None] = None, None
        self._unfiltered: Training | None = None
        self.restart()

    def restart(self, recipe: Recipe | None = None) -> None:
        """Learn the same lessons again from nothing, by another recipe if one is given."""
        self.recipe = recipe or self.recipe
        self.learner = self._new_learner()
        self.learner.frames_of = lambda lessons: cropped(self.ledger.frames_of(lessons), self.crop)
        self.feed = Feed(self.ledger, self.learner.most_lessons)
        self.settled = False
        self._stand_in: Brain | None = None
        self._sampler = EnvelopeSampler(self.ledger.frames_of)
        self._parts: tuple[object, ...] = ()  # that the brain was last put together from
        self._brain: Brain | None = None
        for robot, offer in list(self.offers.items()):
            try:
                self.receive(robot, offer)
            except ValueError:
                del self.offers[robot]

    def resume(self, choices: Choices, base: Brain | None, last: Brain | None) -> None:
        """Go on from what was stored. The `last` brain drives until the learner has caught up."""
        self.choices, self.base = choices, base
        self.restart()
        self._stand_in = last

    def start_from(self, base: Brain | None) -> None:
        """Set all lessons so far aside, and drive by this brain, or start afresh without one."""
        self.resume(
            msgspec.structs.replace(self.choices, set_aside=len(self.ledger.journal)), base, None
        )

    def choose(self, choices: Choices) -> None:
        changed = choices.muted_robots ^ self.choices.muted_robots
        self.choices, self._stand_in, self.settled = choices, None, False
        for robot in changed & self.offers.keys():
            self.receive(robot, self.offers[robot])
        self.catch_up()

    def receive(self, robot: str, offer: Brain | None) -> None:
        """Take a peer's genome or skills, or forget them. Raises InputError if they do not fit."""
        self.learner.receive(robot, None if robot in self.choices.muted_robots else offer)
        if offer is None:
            self.offers.pop(robot, None)
        else:
            self.offers[robot] = offer
        self.settled = False

    @property
    def inventory(self) -> Inventory:
        """It is up to date with the ledger until the next record comes."""
        if not self._inventory.holds_for(self.choices):
            self._inventory = Inventory(self.ledger, self.choices)
        return self._inventory.catch_up()

    def catch_up(self) -> bool:
        """Pass the next of the ledger's news to the learner. Return False if there was none."""
        feed, inventory = self.feed, self.inventory
        has_news = feed.follow(inventory, self.choices)
        if feed.has_withdrawn:
            self._stand_in = None
        if change := feed.next_change(inventory):
            added, dropped = change
            blanks = [feed.held[lesson.id] for lesson in added]
            whole = self.learner.needs_pixels
            self.learner.teach(cropped_lessons(added, self.crop) if whole else blanks, dropped)
            self._sampler.update(blanks, set(dropped), feed.held)
            self.settled = False
        return has_news or change is not None

    def work(self) -> bool:
        """Do one slice of learning. Return False if there was none to do."""
        # A selection drops lessons, which would end a refit that is under way.
        is_feeding = self.catch_up() or (not self.learner.is_fitting and self.feed.select())
        self.settled = not (is_feeding or self.learner.work())
        if self.settled:
            self._stand_in = None
        return not self.settled or bool(self._unfiltered and self._unfiltered.work())

    def settle(self, progress: Progress = silent) -> None:
        """Do all the learning that the lessons allow, however long it takes."""
        while self.catch_up() or self.feed.select():
            pass
        self.learner.settle(progress)
        if self._unfiltered:
            self._unfiltered.settle()
        self.work()

    def unfiltered(self) -> "Training":
        """Return a training on the skills that this robot has set aside or unticked too.

        Those choices, and its crop, are its own, and must not take a skill from its peers.
        From this call on, `work` keeps that training up to date as well.
        """
        choices = msgspec.structs.replace(self.choices, set_aside=0, muted_skills=frozenset())
        if choices == self.choices and self.crop is None:
            self._unfiltered = None
            return self
        other = self._unfiltered
        if other is None or (other.choices, other.recipe) != (choices, self.recipe):
            other = self._unfiltered = Training(self.ledger, self.recipe, self.seed)
            other.choices = choices
        return other

    @property
    def brain(self) -> Brain | None:
        """The base, with what has been learned since laid over it."""
        under, over = self._stand_in or self.base, self.learner.brain
        own = self._sampler.envelope if over else None  # it reads pictures, so only when needed
        if (under, over, own) != self._parts:  # brains and envelopes compare by identity
            muted = self.choices.muted_robots
            peers = [one.envelope for key, one in sorted(self.offers.items()) if key not in muted]
            self._parts = under, over, own
            taught = {"envelope": merged([own, *peers]), "crop": self._crop}
            self._brain = layered(under, over and msgspec.structs.replace(over, **taught))
        return self._brain

    @property
    def has_learned_own(self) -> bool:
        """Whether the brain has taken in this ledger's lessons, though others' may be pending."""
        return self.settled

    @property
    def taught_by(self) -> int:
        """How many lessons the brain learns from."""
        return self.feed.count

    @property
    def crop(self) -> Crop | None:
        """That of the base, which holds for all that is taught on top of it."""
        return self.base.crop if self.base else self._crop

    @property
    def envelope(self) -> Envelope | None:
        brain = self.brain
        return brain.envelope if brain else None

    def offer(self) -> Brain | None:
        """Return what peers may have in place of its lessons: the same object until it changes."""
        if (offer := self.learner.offer()) is not self._offered[0]:
            own = self._sampler.envelope
            self._offered = offer, offer and msgspec.structs.replace(offer, envelope=own)
        return self._offered[1]

    def _new_learner(self) -> Learner:
        return self.recipe.learner(self.seed)


MakeTraining = Callable[[Ledger, Recipe, int], Training]
"""Takes the seed last."""
