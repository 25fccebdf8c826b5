"""Learners: from the experts' past losses to their weights.

`rule.py` says what a learning rule provides, and each rule has a file of its own, listed in `registry.py`.
A `Player` takes a rule through `Rounds` and keeps the score. `online.py` offers all that without prices.

A rule's arithmetic is in kernels, functions that numba compiles. They take plain arrays and write into them, so a
single number that must change is an array of one, and an absent mask is an array of none.
"""
