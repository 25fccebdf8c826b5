"""What a user keeps from day to day: rwma.toml, strategies, and the journal of calls."""
