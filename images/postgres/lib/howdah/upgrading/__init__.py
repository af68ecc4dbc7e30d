"""A major upgrade. It works on a copy, and never writes to the data of a member."""
