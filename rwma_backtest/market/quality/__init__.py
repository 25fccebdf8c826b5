"""Which prices are real, and where an order could trade. `screen.py` is the way in."""
