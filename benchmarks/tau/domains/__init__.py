"""Our own implementation of each domain's tools. Their descriptions come with the data."""
