"""Downloads from Yahoo Finance, and their cache.

Start at `cache.yahoo_prices`. It reads a file with `copies`, and asks `freshness` whether that will do. If not, it
calls `download`, which gets a reply from `chart`, has `parsing` turn it into bars, and has `repair` check the repairs.
"""
