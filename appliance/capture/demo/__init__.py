"""A generated programme with known truth, for a first run and for the tests."""
