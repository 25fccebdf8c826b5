"""The morning routine: the call of the day, and the journal that records and scores it."""
