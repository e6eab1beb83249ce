"""The five nouns, the settings and the errors. Nothing here does I/O."""
