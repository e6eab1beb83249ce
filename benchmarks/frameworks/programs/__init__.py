"""Guest programs. They run in Harbor's and Inspect's own environments, and import nothing of ours."""
