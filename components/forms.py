"""A form for any `Spec`, generated from its fields."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from core.spec import Column, Kind, Registry, Spec

from .controls import bound
from .text import plain
from .workspace import current

Widget = tuple[Callable[..., Any], dict[str, Any]]


def form[S: Spec](
    spec: S, save: Callable[[S], object], *, key: str, fields: Iterable[str] | None = None, across: int = 3
) -> None:
    """One widget for each field, `across` to a row. A change gives `save` the changed spec.

    A number with both bounds is a slider; a `Literal` is a list; a tuple takes several values; a field marked with
    `Column` offers the data's columns, and one marked with a `Registry` its kinds; an optional field may be left empty.
    """
    latest = [spec]

    def change(name: str, value: Any) -> None:
        # Two widgets can change before one redraw, and the second must not undo the first.
        latest[0] = latest[0].replace(**{name: value})
        save(latest[0])

    infos = type(spec).model_fields
    drawn = [(name, found) for name in (infos if fields is None else fields) if (found := _widget(infos[name]))]
    for (name, (widget, options)), place in zip(drawn, _places(across), strict=False):
        info, value = infos[name], getattr(spec, name)
        label = info.title or name.replace("_", " ").capitalize()
        store = partial(_store, change, name, value, info)
        shown = _shown(value, options)
        if widget is st.multiselect:
            options["options"] = list(dict.fromkeys([*options["options"], *shown]))
        with place:
            bound(widget, label, shown, store, key=f"{key}.{name}", help=info.description, **options)


def _places(across: int) -> Iterator[AbstractContextManager[Any]]:
    while True:
        yield from st.columns(across) if across > 1 else [nullcontext()]


def recipe_form(path: str, fields: Iterable[str] | None = None, across: int = 3) -> None:
    """The form for the part of the recipe at a dotted `path`."""
    workspace = current()
    form(workspace.recipe.get(path), partial(workspace.change, path), key=path, fields=fields, across=across)


def _shown(value: Any, options: dict[str, Any]) -> Any:
    if isinstance(value, Kind):
        return value.name
    if options.get("accept_new_options"):
        return [f"{item:g}" if isinstance(item, float) else str(item) for item in value or ()]
    if isinstance(value, tuple) or "max_selections" in options:
        return [_shown(item, {}) for item in value or ()]
    return value


def _store(change: Callable[[str, Any], None], name: str, old: Any, info: FieldInfo, value: Any) -> None:
    if isinstance(value, list) and isinstance(old, tuple):
        kept = {item.name: item for item in old if isinstance(item, Kind)}
        value = [kept.get(item, item) for item in value]
    change(name, None if value in ("", []) and info.default is None else value)


def _unwrap(annotation: Any) -> tuple[Any, bool, list[Any]]:
    """The type inside `Optional` and `Annotated`, whether it may be None, and its marks."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner, optional, marks = _unwrap(arguments[0])
        return inner, optional, [*marks, *(m for mark in arguments[1:] for m in getattr(mark, "metadata", [mark]))]
    if origin is Union:
        inner, _, marks = _unwrap(next(argument for argument in arguments if argument is not NoneType))
        return inner, NoneType in arguments, marks
    return annotation, False, []


def _options(kind: Any, marks: list[Any]) -> dict[str, Any] | None:
    if get_origin(kind) is Literal:
        return {"options": list(get_args(kind)), "format_func": lambda o: str(o).replace("_", " ").capitalize()}
    for mark in marks:
        if isinstance(mark, Registry):
            titles = {entry.name: entry.title for entry in mark}
            return {"options": list(titles), "format_func": titles.get}
        if isinstance(mark, Column):
            data = current().panel
            names = [name for name in data.columns() if mark.of == "any" or data.frame[name].dtype.kind in "fiub"]
            return {"options": names}
    return None


def _widget(info: FieldInfo) -> Widget | None:
    """The widget for a field, or None for one that needs an editor of its own."""
    kind, optional, marks = _unwrap(info.annotation)
    marks += info.metadata
    empty = {"placeholder": "Automatic"} if optional else {}
    if get_origin(kind) is tuple:
        item, _, item_marks = _unwrap(get_args(kind)[0])
        if options := _options(item, marks + item_marks):
            return st.multiselect, {**options, **empty, "max_selections": None}
        typed = {"options": [], "accept_new_options": True, "placeholder": "Type a value, then Enter", **empty}
        return (st.multiselect, typed) if item in (int, float, str, datetime.date) else None
    if kind is bool and optional:
        return st.selectbox, {
            "options": [True, False],
            "format_func": ("No", "Yes").__getitem__,
            "index": None,
            **empty,
        }
    if options := _options(kind, marks):
        return st.selectbox, {**options, **empty, "index": None if optional else 0}
    if kind in (int, float):
        return _number(kind, optional, marks)
    if kind is datetime.date:
        return st.date_input, {"value": None, "min_value": datetime.date(1700, 1, 1), "max_value": datetime.date.max}
    simple: dict[type, Widget] = {bool: (st.toggle, {}), str: (st.text_input, dict(empty))}
    return simple.get(kind)


def _number(kind: type, optional: bool, marks: list[Any]) -> Widget:
    low, high = (next((kind(getattr(m, name)) for m in marks if hasattr(m, name)), None) for name in ("ge", "le"))
    limits = {"min_value": low, "max_value": high}
    if low is not None and high is not None and not optional and (kind is float or high - low <= 500):
        return st.slider, limits
    shape = {"step": 1} if kind is int else {"step": 0.1, "format": "%g"}
    return st.number_input, {**limits, **shape, **({"value": None, "placeholder": "Automatic"} if optional else {})}


def about(kind: Kind | type[Kind]) -> None:
    """A kind's own description, under its form."""
    st.caption(plain(kind.about()))
