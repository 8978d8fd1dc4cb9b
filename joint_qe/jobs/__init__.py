"""A job joins a document, a scorer, the rules and a policy."""
