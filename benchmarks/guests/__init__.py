"""Other people's code, run in processes of its own. `host` is our side of the line, and `link` is theirs."""
