"""An import that follows its source by logical replication, until a cut-over."""
