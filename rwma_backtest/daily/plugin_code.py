"""Digests of the plugins' code, by which a record knows that its strategies are still the same."""

import ast
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rwma_backtest.experts.pool import Pool

_NO_MEANING = ("ctx", "is_lazy", "kind", "type_comment", "type_ignores")  # fields of the syntax tree


@dataclass(frozen=True)
class PluginCode:
    """Both digests are the same for all pools of built-ins."""

    digest: str  # of the syntax, so that comments, docstrings and layout do not count
    byte_digest: str  # of the files as they are, which is what records of format 1 hold


def plugin_code(pool: Pool) -> PluginCode:
    files = {Path(each.file) for each in set(pool.experts.strategies) if not each.built_in}
    if files:
        files.update(pool.code.values())  # a plugin may use any other, and the files that they import
    contents = {file: file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file()}
    outlines = [outline(content) if file.suffix == ".py" else content for file, content in contents.items()]
    return PluginCode(_digest(outlines), _digest(contents.values()))


def outline(source: bytes) -> bytes:
    """The syntax of a Python file, in a spelling that is the same in every version of Python.

    `ast.dump` and `ast.unparse` would not do: their output changes between versions.
    """
    return _spelled(ast.parse(source)).encode()


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(sorted(contents))).hexdigest()[:16]


def _spelled(node: object) -> str:
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):  # some versions pad an f-string with empty pieces
        pieces = [_spelled(piece) for piece in node.values]
        return "f[" + ",".join(piece for piece in pieces if piece != "''") + "]"
    if isinstance(node, list):
        return "[" + ",".join(_spelled(item) for item in node if not _does_nothing(item)) + "]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {name: _spelled(value) for name, value in ast.iter_fields(node) if name not in _NO_MEANING}
    # A field that a newer Python adds must be empty in older code, or be listed in _NO_MEANING.
    filled = [f"{name}={text}" for name, text in sorted(fields.items()) if text not in ("None", "[]")]
    return f"{type(node).__name__}({','.join(filled)})"


def _does_nothing(node: object) -> bool:
    """Whether this is `pass`, a docstring or another constant on a line of its own."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
