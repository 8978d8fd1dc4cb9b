"""The files of a localisation job. Each is written back as the input with our findings in it."""
