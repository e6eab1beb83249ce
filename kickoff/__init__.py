"""What starts things: the command line, the scenario launcher and the scenario files."""
