"""Planning, playing and storing trials."""
