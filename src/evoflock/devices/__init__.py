"""Real cameras and motors, a file each."""
