"""How robots share lessons, genomes or skills: a protocol with no I/O and no clock."""

from evoflock.robot.sharing.flock import Flock
from evoflock.robot.sharing.messages import Drop, Message, Share
from evoflock.robot.sharing.offers import check_share
from evoflock.robot.sharing.protocol import Sharing

__all__ = ["Drop", "Flock", "Message", "Share", "Sharing", "check_share"]
