"""The flags, made from the options' declarations. None has a default here, so that rwma.toml can supply it."""

from collections.abc import Callable
from functools import partial

import click

from rwma_backtest.settings.declaring import Form, Option, Topic
from rwma_backtest.settings.keywords import BacktestOptions, CheckOptions, RunOptions, SourceOptions
from rwma_backtest.settings.options import COMMAND_OPTIONS, OPTIONS, Settings
from rwma_backtest.specs import spell

DECLARED = OPTIONS | COMMAND_OPTIONS
TYPES = {Form.NUMBER: float, Form.WHOLE: int}

# Groups of options, by name. The commands take those that the Python API takes for the same job.
ORDERING = frozenset(name for name, option in DECLARED.items() if option.topic is Topic.ORDERS)
ALL = DECLARED.keys() - ORDERING  # those of a run
COMMON = frozenset({"json", "workspace", "ignore_config"})
REPORTS = frozenset({"out", "report"})
READING = SourceOptions.__optional_keys__
CHECKING = CheckOptions.__optional_keys__
COMPARING = RunOptions.__optional_keys__
ONE_CALL = BacktestOptions.__optional_keys__ - {"weights", "scheduler", "benchmark", "grid_figure"}


class ByTopic(click.Command):
    """A command whose help lists its options under their topics."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []} | {topic.value: [] for topic in Topic}
        for parameter in self.get_params(ctx):
            line = parameter.get_help_record(ctx)
            if line and isinstance(parameter, click.Option):
                option = DECLARED.get(str(parameter.name))
                sections[option.topic.value if option else "Options"].append(line)
        for title, lines in sections.items():
            if lines:
                with formatter.section(title):
                    formatter.write_dl(lines)


command = partial(click.command, cls=ByTopic)


def flags[Function: Callable[..., None]](*names: str) -> Callable[[Function], Function]:
    """A decorator that gives a command the flags of these options."""

    def add_flags(function: Function) -> Function:
        for name, option in reversed(DECLARED.items()):
            if name in names and option.form is not Form.NO_FLAG:
                function = _flag(name, option)(function)
        return function

    return add_flags


def _flag[Function: Callable[..., None]](name: str, option: Option) -> Callable[[Function], Function]:
    flag = option.flag(name)
    if option.form is Form.SWITCH:
        return click.option(f"{flag}/--no-{flag.removeprefix('--')}", name, default=None, help=option.help)
    default = getattr(Settings, name, None)
    takes_pairs = option.form in (Form.TEXT_PAIRS, Form.NUMBER_PAIRS)
    return click.option(
        *(option.flags or [flag]),
        name,
        type=TYPES.get(option.form, str),
        multiple=takes_pairs or option.form is Form.LIST,
        callback=partial(_pairs, option) if takes_pairs else None,
        metavar=option.metavar,
        help=f"{option.help}  [{spell(default)}]" if isinstance(default, str | int | float) else option.help,
    )


def _pairs(option: Option, _context: click.Context, _flag: click.Parameter, texts: tuple[str, ...]) -> object:
    """NAME=VALUE repeated, as a dict. One word alone, such as `equal`, is left to the option's own check."""
    if len(texts) == 1 and "=" not in texts[0] and "|" in option.metavar:
        return texts[0]
    try:
        if option.form is Form.NUMBER_PAIRS:  # tickers and specs hold an = of their own
            return {name.strip(): float(value) for name, value in (text.rsplit("=", 1) for text in texts)}
        return {name.strip(): value for name, value in (text.split("=", 1) for text in texts)}
    except ValueError:
        raise click.BadParameter(f"write it as {option.metavar}.") from None
