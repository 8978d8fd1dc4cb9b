"""Numbers as each locale writes them, and which of a translation's stand for which of its source's."""
