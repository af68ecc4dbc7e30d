"""Sends WAL to the repositories. One process in the container does that, and PostgreSQL only waits for it."""
