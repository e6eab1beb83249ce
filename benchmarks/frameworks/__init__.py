"""Tasks that Harbor or Inspect owns, with our participant in the place of their agent."""
