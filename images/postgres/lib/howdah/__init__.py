"""What runs beside PostgreSQL in Howdah's image. docs/architecture.md describes its contract with the operator."""
