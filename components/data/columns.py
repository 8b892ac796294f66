"""What each column is for."""

from functools import partial

import streamlit as st

from core.reading.read import Examined
from core.reading.settings import Reading

from ..controls import bound
from ..text import plain
from ..workspace import current
from .overrides import overrule

ROLES = {
    "past": "Past only",
    "known": "Known ahead",
    "static": "Same all through",
    "ignore": "Not used",
}
MEANINGS = {
    "past": "Measured along with the target, as the weather is. Models see only its earlier values.",
    "known": "Fixed in advance, as a planned promotion or a holiday is. Models may use its future values.",
    "static": "Describes a series, as a store's region does.",
    "ignore": "Left out of everything.",
}


def column_roles(examined: Examined) -> None:
    """The keys, and a list of columns for each role. Adding a column to one list takes it from another."""
    data, found = examined.data, examined.found
    bound(
        st.multiselect,
        "Series keys",
        list(found.keys or ()),
        lambda names: overrule({"keys": names}),
        key="keys",
        options=[name for name in examined.others if name != found.target],
        placeholder="None: the file holds one series",
        help=Reading.model_fields["keys"].description,
    )
    if found.stack or len(examined.measures) > 1:
        about = Reading.model_fields["stack"]
        fresh: dict[str, object] = {"target": None, "keys": None, "roles": {}}
        bound(
            st.toggle,
            str(about.title),
            found.stack,
            lambda on: overrule({"stack": on} | fresh),
            key="stack",
            help=about.description,
        )
    roles = {name: role for name, role in found.roles.items() if role == "ignore"} | data.about.roles
    if not roles:
        st.caption(plain(f"The file has no other columns that could help to forecast {data.target}."))
        return
    for role, label in ROLES.items():
        held = [name for name in roles if roles[name] == role]
        if held or role != "static" or len(data.rows) > 1:
            save = partial(_assign, role, held)
            options = {"options": list(roles), "placeholder": "None", "help": MEANINGS[role]}
            bound(st.multiselect, label, held, save, key=f"role:{role}", **options)


def _assign(role: str, before: list[str], after: list[str]) -> None:
    released = dict.fromkeys(set(before) - set(after), "ignore" if role == "past" else "past")
    taken = {name: role for name in after if name not in before}
    overrule({"roles": current().recipe.reading.roles | released | taken})
