"""The morning routine: the call of the day, and the journal that records and scores it.

Start with `signal.py`, which takes one symbol through the morning, and `entries.py`, which says what is stored.
"""
