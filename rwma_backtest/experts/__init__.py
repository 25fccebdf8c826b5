"""Strategies and their pool, plugins and the look-ahead check: from prices to votes."""
