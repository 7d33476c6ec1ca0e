"""The phone as a robot: its page, the Python that the page runs, and the host's end of its link."""
