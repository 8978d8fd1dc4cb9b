"""Model folders and checkpoints as files. Nothing here knows how a model works."""
