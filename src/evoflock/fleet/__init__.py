"""Invites, and the Zenoh link between hosts."""
