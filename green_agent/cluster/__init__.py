"""Playing trials on several machines, through Temporal. The store stays with the coordinator."""
