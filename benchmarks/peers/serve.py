"""Runs one function of this folder for `benchmarks/peer.py`. They talk in pickles, over standard input and output.

The first request is the function's arguments, and the answer is its result. If that is a job to be timed,
it stays here, and each further request runs it once.
"""

import pickle
import pkgutil
import sys

requests, answers = sys.stdin.buffer, sys.stdout.buffer
sys.stdout = sys.stderr  # whatever a peer prints must not end up among the answers


def answer(result: object) -> None:
    pickle.dump(result, answers)
    answers.flush()


function = pkgutil.resolve_name(sys.argv[1])
result = function(*pickle.load(requests))
if callable(result):
    while requests.read(1):
        answer(result())
else:
    answer(result)
