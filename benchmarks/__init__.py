"""One folder for each benchmark, written against the public API and found through entry points."""
