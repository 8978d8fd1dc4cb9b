"""Model-labelled rows, made by spoiling good translations with errors that human ratings rarely hold."""
