"""Digests all that can be reached from a function, to tell whether it has changed.

It reads the live objects, since a notebook has no file and a module's file may be newer than its code. When in
doubt it tells two things apart: that costs a fresh start, while the opposite mixes the runs of two models.
"""

import contextlib
import dis
import functools
import hashlib
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_LIBRARIES = tuple(
    os.path.join(folder, "")
    for folder in (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
)
# These change with a definition's place, or as Python goes about its work.
_INCIDENTAL = frozenset(
    "__builtins__ __cached__ __dict__ __file__ __firstlineno__ __loader__ __path__ __slotnames__ __spec__ "
    "__warningregistry__ __weakref__ _abc_impl".split()
)
_LARGEST_READ = 1 << 26


class Fingerprint(NamedTuple):
    objects: str
    """A digest of the code, and of the values and the user's code that it refers to."""
    files: dict[str, str]
    """The state of each file whose path is among those values."""


def fingerprint(root: object) -> Fingerprint:
    digest, texts = hashlib.sha256(), set()
    seen: dict[int, tuple[int, object]] = {}  # holding each object keeps its id from being used again
    stack: list[Any] = [root]
    while stack:
        item = stack.pop()
        if type(item) is bytes:
            digest.update(hashlib.sha256(item).digest())
        elif type(item) in _ATOMS:
            digest.update(f"{item!a},".encode())
            if type(item) is str:
                texts.add(item)
        elif id(item) in seen:
            digest.update(b"@%d," % seen[id(item)][0])
        else:
            if type(item) not in (tuple, frozenset, CodeType):  # whether equal constants are shared is chance
                seen[id(item)] = len(seen), item
            parts = _parts(item)
            digest.update(f"{type(item).__qualname__}({len(parts)})".encode())
            stack += parts
    return Fingerprint(digest.hexdigest(), {text: _file_state(text) for text in texts if os.path.isfile(text)})


def _file_state(path: str) -> str:
    info = os.stat(path)
    if info.st_size > _LARGEST_READ or not os.access(path, os.R_OK):
        return f"{info.st_size} {info.st_mtime_ns}"
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parts(item: Any) -> list[Any]:
    match item:
        case CodeType():
            return [item.co_code, item.co_exceptiontable, item.co_consts, " ".join(item.co_names + item.co_varnames)]
        case FunctionType():
            return _function_parts(item)
        case MethodType():
            return [item.__func__, item.__self__]
        case ModuleType():
            compiled = not (file := getattr(item, "__file__", None) or "").endswith(".py")
            return _release(item.__name__) or [file if compiled else "", *_members(item)]
        case type():
            return [item.__qualname__, *(_release(item.__module__) or [*item.__bases__, *_members(item)])]
        case property():
            return [item.fget, item.fset]
        case staticmethod() | classmethod():
            return [item.__func__]
        case functools.cached_property():
            return [item.func]
        case os.PathLike():
            return [os.fspath(item)]
        case np.ndarray() if not item.dtype.hasobject:
            return [str(item.dtype), item.shape, item.tobytes()]
        case set() | frozenset():
            return sorted(item, key=repr)
        case _ if type(item) in (list, tuple):
            return list(item)
        case _ if type(item) in (dict, MappingProxyType):
            return [part for pair in item.items() for part in pair]
    return _object_parts(item)


def _object_parts(item: Any) -> list[Any]:
    fields = getattr(item, "__dict__", {})
    library = _release(type(item).__module__)
    if library and "__wrapped__" in fields:  # a cached or compiled function, whose cache does not matter
        return [type(item), fields["__wrapped__"]]
    try:
        reduced = item.__reduce_ex__(4)
    except Exception:  # what cannot be pickled, such as a lock or a connection, says so in many ways
        return [type(item), *(v for v in fields.values() if not library or type(v) in _ATOMS or callable(v))]
    if isinstance(reduced, str):
        return [reduced, *_release(getattr(item, "__module__", None) or "")]
    return [
        type(item),
        *(list(part) if i > 2 and isinstance(part, Iterator) else part for i, part in enumerate(reduced)),
    ]


def _function_parts(f: FunctionType) -> list[Any]:
    parts: list[Any] = [f.__qualname__]
    for cell in f.__closure__ or ():
        with contextlib.suppress(ValueError):  # it is still empty
            parts.append(cell.cell_contents)
    if f.__code__.co_filename.startswith((*_LIBRARIES, "<frozen")):
        return [*parts, *_release(f.__globals__.get("__name__", ""))]
    parts += [f.__code__, f.__defaults__, f.__kwdefaults__, vars(f)]
    for instruction in _instructions(f.__code__):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            parts.append(f.__globals__.get(instruction.argval))
        elif instruction.opname == "IMPORT_NAME":
            parts += _imported(instruction.argval.partition(".")[0])
    return parts


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _imported(name: str) -> list[Any]:
    """Return a module that a function imports as it runs: the module if it is loaded, and else its files."""
    if name in sys.modules:
        return [sys.modules[name]]
    found = importlib.util.find_spec(name) if name else None
    if found is None or (found.origin or "").startswith(_LIBRARIES):
        return [found and found.origin]
    folders = found.submodule_search_locations or ()
    return [found.origin, *sorted(path for folder in folders for path in Path(folder).rglob("*.py"))]


def _members(owner: Any) -> list[Any]:
    return [part for name, value in sorted(vars(owner).items()) if name not in _INCIDENTAL for part in (name, value)]


def _release(name: str) -> list[Any]:
    """Return what identifies an installed module, or nothing if it is the user's own."""
    top = name.partition(".")[0]
    file = getattr(sys.modules.get(name), "__file__", None) or getattr(sys.modules.get(top), "__file__", None) or ""
    if top in sys.builtin_module_names and top != "__main__":
        return [name]
    if top != "__main__" and file.startswith(_LIBRARIES) and os.path.exists(file):
        return [name, os.stat(file).st_mtime_ns]  # a package may be installed again with the same version
    return []
