"""Learning labels from a column, for whole series or for windows of one, and giving them to the rest."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..inputs import resolve, shown_name
from ..recipe import Recipe
from ..running.cache import cached
from ..running.executor import InProcess
from ..running.tasks import Tables, Task, Work
from ..wording import counted, percent
from .grid import are_categories, as_labels, coarser, labels_by_series, recent, standardised
from .rocket import classifier, transform
from .settings import Classifying

MOST_LABELS = 20
FOLDS = 5
POINTS = 300
"""A longer series or window is averaged down to this many points."""
MOST_LEARNED = 1_500
MOST_WINDOWS = 50_000
FEWEST_LEARNED = 4


@dataclass(frozen=True)
class Classified:
    table: pd.DataFrame
    """A row an example: `series`, or a window's `start` and `end`; its `label`; the label that it got when `tested`,
    held out; and, where it had none, the one `predicted`."""
    of: str
    column: str

    @property
    def guessing(self) -> float:
        """The accuracy of always giving the label that is commonest among those tested."""
        return float(self.table.dropna(subset="tested")["label"].value_counts(normalize=True).max())

    @property
    def accuracy(self) -> float:
        tested = self.table.dropna(subset="tested")
        return float((tested["label"] == tested["tested"]).mean())

    @property
    def confusion(self) -> pd.DataFrame:
        """Counts, with a row for each true label and a column for each one given."""
        labels = sorted(
            self.table["label"].dropna().unique(), key=lambda label: (label.isdigit() and len(label), label)
        )
        return pd.crosstab(self.table["label"], self.table["tested"]).reindex(
            index=labels, columns=labels, fill_value=0
        )

    @property
    def sentence(self) -> str:
        tested, rest = self.table["tested"].count(), self.table["predicted"].count()
        how = "each held out in turn" if self.of == "series" else "each judged from earlier windows alone"
        return (
            f"ROCKET got {self.column} right for {percent(self.accuracy)} of {tested:,} {self.of}, {how}. "
            f"Always giving the commonest label gets {percent(self.guessing)}."
            + (f" It labelled the {rest:,} that had no label." if rest else "")
        )


@cached
def label_columns(data: Dataset, of: str | None) -> list[str]:
    """The columns that could label the series of a panel, or the windows of one series. The likeliest is first."""
    if of == "series":
        counts = {name: column.value_counts() for name, column in labels_by_series(data).items()}
        usable = [name for name, each in counts.items() if len(each) <= MOST_LABELS and (each >= 2).sum() >= 2]
        return sorted(
            usable, key=lambda name: (counts[name].sum() == len(data.rows), name not in data.keys, len(counts[name]))
        )
    columns = {name: data.frame[name] for name in data.columns("past", "known")}
    usable = [name for name, each in columns.items() if are_categories(each) and 2 <= each.nunique() <= MOST_LABELS]
    width = window_width(data)
    return sorted(usable, key=lambda name: -_promise(_window_labels(columns[name], width).dropna()))


def _promise(labels: pd.Series) -> float:
    """Best are a few labels, none rare, that all turn up early enough to be learned."""
    counts = labels.value_counts()
    early = labels.iloc[: len(labels) // 2].nunique() == len(counts)
    return float(counts.min() / len(labels) + early) if len(counts) > 1 else -1


def window_width(series: Dataset) -> int:
    """The shortest calendar cycle of 7 steps or more that makes 20 windows; or else a fortieth of the history."""
    cycles = [round(cycle) for cycle in series.timeline.cycles.values() if 7 <= cycle <= series.length / 20]
    enough = [cycle for cycle in cycles if series.length // cycle <= MOST_WINDOWS]
    return min(enough, default=max(4, series.length // 40))


def settled(data: Dataset, name: str, choice: Classifying) -> Classifying:
    """The choice with its defaults worked out. `column` stays None if there is nothing to learn from."""
    of = choice.of or "series" if len(data.rows) > 1 else "windows"
    scope = data if of == "series" else data.select(name)
    columns = label_columns(scope, of)
    column = choice.column if choice.column in columns else next(iter(columns), None)
    return choice.replace(of=of, column=column, width=None if of == "series" else choice.width or window_width(scope))


def classify(data: Data, column: str | None = None, *, recipe: Recipe | None = None, **choices: Any) -> Classified:
    """Learn the labels in `column`. `choices` are fields of `Classifying`, such as `of="windows", width=24`."""
    data, recipe = resolve(data, recipe)
    choice = recipe.many.classifying.replace(**choices, **({"column": column} if column else {}))
    name = shown_name(data, recipe)
    if column and not choice.of and column not in label_columns(data, "series"):
        choice = choice.replace(of="windows")
    if column and settled(data, name, choice).column != column:
        raise LagwiseError(f"'{column}' cannot label them. Choose a column with 2 to {MOST_LABELS} labels that recur.")
    return InProcess().run(classify_work(data, name, choice))


def classify_work(data: Dataset, name: str, choice: Classifying) -> Work[Classified]:
    """The work on arranged data. Windows are those of the series `name`."""
    choice = settled(data, name, choice)
    if choice.column is None:
        raise LagwiseError(f"No column labels the {choice.of}. Add one with 2 to {MOST_LABELS} labels that recur.")
    scope = data if choice.of == "series" else data.select(name)
    if choice.width and scope.length // choice.width > MOST_WINDOWS:
        raise LagwiseError(f"That makes over {MOST_WINDOWS:,} windows, the limit. Widen the window.")
    return Task(learn_labels, scope, choice).alone().then(lambda result: Classified(**result))


def learn_labels(data: Dataset, settings: str) -> Tables:
    choice = Classifying.parse(settings)
    table, stretches = _examples(data, choice)
    labels = table["label"].to_numpy()
    known, unknown = np.flatnonzero(table["label"].notna()), np.flatnonzero(table["label"].isna())
    if len(known) < FEWEST_LEARNED or len(set(labels[known])) < 2:
        remedy = "Choose another column" + ("" if choice.of == "series" else ", or a shorter window")
        raise LagwiseError(
            f"'{choice.column}' gives {counted(len(set(labels[known])), 'label')} to {len(known):,} {choice.of}, and "
            f"learning needs 2 labels on {FEWEST_LEARNED}. {remedy}."
        )
    if len(known) > MOST_LEARNED:
        known = np.sort(np.random.default_rng(0).choice(known, MOST_LEARNED, replace=False))
    splits = list(folds(labels[known], by_time=choice.of == "windows"))
    if choice.shape_only:
        stretches = standardised(stretches)
    else:
        first = stretches[known[splits[0][0]]]
        stretches = np.nan_to_num((stretches - np.nanmean(first)) / (np.nanstd(first) or 1))
    stretches = coarser(stretches, POINTS)

    def features_of(rows: Ints) -> Any:
        features = transform(stretches[rows], choice.kernels)
        # A kernel's weights sum to zero, so it barely sees the level. Copies give the level a say among thousands.
        levels = np.repeat(stretches[rows].mean(axis=1, keepdims=True), choice.kernels // 10, axis=1)
        return features if choice.shape_only else np.hstack([features, levels.astype(np.float32)])

    features = features_of(known)
    tested, predicted = np.full((2, len(table)), None)
    with warnings.catch_warnings(action="ignore"):
        for train, test in splits:
            tested[known[test]] = classifier(features[train], labels[known[train]]).predict(features[test])
        model = classifier(features, labels[known]) if len(unknown) else None
        for start in range(0, len(unknown), MOST_LEARNED):
            rows = unknown[start : start + MOST_LEARNED]
            predicted[rows] = model.predict(features_of(rows))  # type: ignore[union-attr]
    table = table.assign(tested=tested, predicted=predicted)
    return {"table": table, "of": choice.of, "column": choice.column}


def folds(labels: Any, by_time: bool) -> Iterator[tuple[Ints, Ints]]:
    """Training and test places. By time, each test block follows all of its training; else labels are dealt evenly."""
    places = np.arange(len(labels))
    if by_time:
        blocks = np.array_split(places[max(2, len(places) // 3) :], FOLDS)
        yield from ((places[: block[0]], block) for block in blocks if len(block))
    else:
        shuffled = np.random.default_rng(0).permutation(places)
        dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
        tests = (dealt[fold::FOLDS] for fold in range(min(FOLDS, len(places))))
        yield from ((np.setdiff1d(places, test), test) for test in tests)


def _examples(data: Dataset, choice: Classifying) -> tuple[pd.DataFrame, Floats]:
    """What to label, and its values. Windows do not overlap, and one that is mostly missing is left out."""
    if choice.width is None:
        labels = labels_by_series(data)[choice.column].to_numpy()
        return pd.DataFrame({"series": data.names, "label": labels}), recent(data)
    series, width = data.series(), choice.width
    start = _first_start(data, width)
    count = (len(series) - start) // width
    starts = start + width * np.arange(count)
    stretches = series.to_numpy()[start : start + count * width].reshape(count, width)
    labels = _window_labels(data.frame[choice.column].iloc[start:], width).to_numpy()
    table = pd.DataFrame({"start": series.index[starts], "end": series.index[starts + width - 1], "label": labels})
    filled = np.isnan(stretches).mean(axis=1) <= 0.5
    return table[filled].reset_index(drop=True), stretches[filled]


def _first_start(series: Dataset, width: int) -> int:
    """Windows of whole days begin with a day, since labels tend to change then."""
    day = round(series.timeline.cycles.get("day", 1))
    if day == 1 or width % day or series.length <= day:
        return 0
    days = series.timeline.clock(series.series().index[: day + 1]).normalize()
    return int((days != days[0]).argmax()) % day


def _window_labels(column: pd.Series, width: int) -> pd.Series:
    """The commonest label in each window, where at least half of its steps have one."""
    codes, found = pd.factorize(as_labels(column))
    windows = codes[: len(codes) // width * width].reshape(-1, width)
    votes = np.column_stack([(windows == code).sum(axis=1) for code in range(len(found) or 1)])
    labels = np.append(np.asarray(found, object), np.nan)
    return pd.Series(labels[np.where(2 * votes.sum(axis=1) >= width, votes.argmax(axis=1), -1)], dtype=object)
