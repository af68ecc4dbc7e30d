"""Makes a replica's data directory, from its primary or from a repository."""
