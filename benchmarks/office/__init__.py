"""One generated office, and three benchmarks in it: daily work, safety, and a team of two agents."""
