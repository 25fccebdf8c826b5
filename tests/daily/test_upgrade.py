"""Journals from before the learner followed its experts: their records end, and new ones begin beside them."""

import pytest

from tests.daily.helpers import FOLLOW, records, restore, results, tables
from tests.helpers import bars, cli, plugin

CLOSES = [100, 101, 99, 98, 102, 103, 101, 104]
FULL = bars(CLOSES, open=[close - 0.25 for close in CLOSES], volume=[1000] * 8)
MINE = ("-s", "mine", "--plugins", "a.py")
# Each journal's prices and options, the bars that it has seen, and its results two days later.
JOURNALS = {
    "journal-format-1.sql": (bars(CLOSES), FOLLOW, 4, ["hit", "miss"]),
    "journal-format-2.sql": (FULL * [0.5, 0.5, 2], MINE, 6, ["hit", "replaced", "miss", "hit", "miss"]),
}


@pytest.fixture(params=JOURNALS)
def journal(request):
    restore(request.param)
    plugin("a.py", "return bars.close.diff()")
    return JOURNALS[request.param]


@pytest.mark.parametrize("prior", [(), ("--prior", "equal")], ids=["default", "as before"])
def test_a_new_record_begins_and_says_why_once(signal, journal, prior):
    prices, flags, seen, _ = journal
    first = signal(prices[: seen + 1], *flags, *prior)
    (note,) = first["notes"]
    assert first["record"] == 2
    assert note.startswith("This call begins a new record beside the old one: rwma now draws one expert")
    assert ("prior changed from equal to holding" in note) == (not prior)
    for days in (seen + 1, seen + 2):
        later = signal(prices[:days], *flags, *prior)
        assert (later["record"], later["notes"]) == (2, [])
    assert len(records()) == 2


def test_the_old_record_stays_whole_and_its_open_call_is_scored(signal, journal):
    prices, flags, seen, scored = journal
    old, (shown,) = tables(), records()
    assert results()[-1] == "pending"
    for days in (seen + 1, seen + 2):
        signal(prices[:days], *flags)
    assert results() == scored
    assert records()[0]["calls"][:-1] == shown["calls"][:-1]
    assert len(results(1)) == 2
    for table in ("records", "calls", "outcomes"):
        for before, after in zip(old[table], tables()[table][: len(old[table])], strict=True):
            before.pop("fingerprint", None)
            assert before.items() <= after.items()


@pytest.mark.parametrize("more", [0, 1], ids=["on the same evening", "a day later"])
def test_it_never_looks_like_revised_data(signal, journal, more):
    prices, flags, seen, _ = journal
    revisions, before = tables()["revisions"], results()
    (note,) = signal(prices[: seen + more], *flags)["notes"]
    said = note + cli("signal", *flags).stdout
    assert not any(word in said.lower() for word in ("revised", "data has changed", "replaces", "not recorded"))
    assert len(tables()["revisions"]) == len(revisions)
    assert results().count("replaced") == before.count("replaced")


def test_the_open_call_is_scored_from_recent_prices_alone(signal, journal):
    prices, flags, seen, scored = journal
    signal(prices[2 : seen + 1], *flags)
    assert results() == scored
