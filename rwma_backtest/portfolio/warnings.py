"""A portfolio's warnings, kept few however many symbols it has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from rwma_backtest.errors import some
from rwma_backtest.notices import Kind, Notice

MOST_WARNINGS = 8
MOST_ALARMS = 3  # of one kind


def failure_notices(failed: Mapping[str, str]) -> list[Notice]:
    texts = [f"Left out {name}: {reason.removeprefix(f'{name}: ')}" for name, reason in failed.items()]
    if len(texts) > MOST_WARNINGS:
        texts[MOST_WARNINGS:] = [f"{len(texts) - MOST_WARNINGS:,} more were left out; the report and --json list them."]
    if any(" --" in reason for reason in failed.values()):
        texts.append(
            "To mend one symbol alone, set its options in rwma.toml under [symbols.NAME], "
            'like splits = { 2020-08-31 = 4 }, encoding = "cp1252" or raw_close = true.'
        )
    return [Notice(Kind.LEFT_OUT, text) for text in texts]


def of_many_symbols(by_symbol: Mapping[str, Iterable[Notice]], the_rest: str) -> list[Notice]:
    """Each distinct warning once, with its symbols. The grave ones come first, and no kind of those is cut off.

    `the_rest` says where to find those that are not shown.
    """
    symbols_of: dict[Notice, list[str]] = defaultdict(list)
    for name, notices in by_symbol.items():
        for notice in notices:
            symbols_of[notice].append(name)
    named = [Notice(notice.kind, f"{some(names)}: {notice.text}") for notice, names in symbols_of.items()]

    shown = []
    for kind in dict.fromkeys(notice.kind for notice in named if notice.grave):
        shown += _first_few([notice for notice in named if notice.kind is kind], MOST_ALARMS, the_rest)
    return shown + _first_few([notice for notice in named if not notice.grave], MOST_WARNINGS, the_rest)


def _first_few(notices: list[Notice], most: int, the_rest: str) -> list[Notice]:
    if len(notices) <= most:
        return notices
    rest = f"{len(notices) - most:,} more like these {the_rest}."
    return [*notices[:most], Notice(notices[most].kind, rest)]
