"""Tasks, each with its teacher and judge, and a robot run through them in the simulator."""
