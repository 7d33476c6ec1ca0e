"""Files: the robot's home, brains, recordings, maps and exports."""
