"""The morning routine: the call of the day, the journal that records and scores it, and the orders that follow.

Start with `signal.py`, which takes a list through the morning, and `entries.py`, which says what is stored.
`drafts.py` makes one account's calls, `history.py` reads them back, and `orders/` sizes them for a real account.
"""
