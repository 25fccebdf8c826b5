"""Every figure that an output shows: metrics, hindsight, costs and luck."""
