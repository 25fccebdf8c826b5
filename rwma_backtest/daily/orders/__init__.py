"""From the morning's calls to orders for a real account. None is placed.

Start with `ticket.py`. `holdings.py` says what the account holds, and `trading/orders.py` does the arithmetic.
"""
