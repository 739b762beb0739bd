"""The most promising URLs of the frontier, with the evidence that their scores come from."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.crawler.order.feedback import DIRECTIONS, FAIR_MERIT, hint
from sitesift.embedding import Floats, unit

Rows: TypeAlias = NDArray[np.intp]

# Rescoring this many takes a third of a millisecond. The rest wait on disk with the score they came with.
CAPACITY = 4096
_MOST_TAKEN = 256
# The embedding was trained so that its first dimensions work alone, and comparing labels needs no more.
_DIMENSIONS = 128
# A URL hears how the other links of this many lists turned out.
_MOST_LISTS = 12
# In a list of this length, one link says half as much of the others as in a short list.
_LIST_LENGTH = 12
# How many fetched labels a new one is compared with.
_REMEMBERED_LABELS = 256
# Folders beyond so many are counted with the first.
_MOST_FOLDERS = 2**16
# The log of the new links that an ordinary page brings.
_USUAL_GROWTH = 1.5

# What is noted of a waiting URL. Each page that links to it adds to the sums, or raises the greatest values.
_NOTES = (
    "label",  # closeness to the topic of its best anchor with its name, or of its metadata
    "words",  # the weights of the weight table's words in its label and path
    "path",  # closeness of the names of its folders
    "strangeness",  # how little the embedding knows of its label's words
    "list",  # closeness of a list that it stands in, taken as a whole
    "parents",
    "parent_merits",
    "endorsement",  # from good parents only: its authority within the topic
    "company",  # closeness of the parents' other links
    "listed_by",  # the merit of a page that lists it and says little else
    "sequence",  # the merit of a page that has it as the next, the previous or the one above
    "best_sibling",  # the merit of a page that stands in one list with it, or heads that list
    "searched",  # whether the site's own search named it; less on a later page of results
    "under_start",  # whether it lies in a start page's folder
    "lookalikes",  # fetched pages whose labels were like its own
    "lookalike_merits",
    "depth",  # links from a start page, where a list within a list is one more
    "contents",  # whether it is called a table of contents or the like
    "folder_index",
    "folder_depth",
)
_AS_NOTED = (
    "label",
    "words",
    "path",
    "list",
    "listed_by",
    "sequence",
    "best_sibling",
    "searched",
    "under_start",
)


@dataclass(slots=True)
class _List:
    """Links that stand in one list on some page."""

    rows: Rows
    serials: NDArray[np.int64]
    weight: float


class Candidates:
    """Merits are summed less `FAIR_MERIT`, so that a mean of nothing is neither good nor bad."""

    def __init__(self) -> None:
        self.row_of: dict[str, int] = {}
        self.keys = [""] * CAPACITY
        self.notes = {name: np.zeros(CAPACITY, dtype=np.float32) for name in _NOTES}
        self.levels = np.zeros(CAPACITY, dtype=np.int64)
        self._waiting = np.zeros(CAPACITY, dtype=np.bool_)  # not in flight, and not a free row
        self._serials = np.zeros(CAPACITY, dtype=np.int64)  # 0 for a free row; tells a row's tenants apart
        self._last_serial = 0
        self._taken: deque[str] = deque()
        self._free = list(reversed(range(CAPACITY)))
        self._used = 0
        self._labels = np.zeros((CAPACITY, _DIMENSIONS), dtype=np.float32)
        self._lists: list[list[_List]] = [[] for _ in range(CAPACITY)]
        self._directions = np.zeros((_DIMENSIONS, len(DIRECTIONS)), dtype=np.float32)
        self._fetched = 0
        self._fetched_labels = np.zeros((_REMEMBERED_LABELS, _DIMENSIONS), dtype=np.float32)
        self._fetched_merits = np.zeros(_REMEMBERED_LABELS, dtype=np.float32)
        self._folders = np.zeros(CAPACITY, dtype=np.intp)
        self._folder_ids: dict[str, int] = {}
        self._by_folder = {
            name: np.zeros(_MOST_FOLDERS, dtype=np.float32)
            for name in ("links", "labels", "pages", "merits", "growth")
        }

    @property
    def room(self) -> int:
        return len(self._free)

    def rows(self) -> Rows:
        return np.flatnonzero(self._waiting)

    def evidence(self, rows: Rows) -> dict[str, Floats]:
        """For link scores. The number added to a count is doubt: so many cases that said nothing."""
        notes = {name: column[rows] for name, column in self.notes.items()}
        folder = self._of_folders(rows)
        parents = notes["parent_merits"] / (notes["parents"] + 0.5)
        along = (self._labels[: self._used] @ self._directions)[rows]
        return {
            "base": np.ones_like(parents),
            **{name: notes[name] for name in _AS_NOTED},
            **dict(zip(DIRECTIONS, along.T, strict=True)),
            "folder_labels": folder["labels"] / (folder["links"] + 1),
            "folder_pages": folder["merits"] / (folder["pages"] + 2),
            "parents": parents,
            "strange": parents * notes["strangeness"],  # a name that says nothing leans on its parents
            "endorsement": np.log1p(notes["endorsement"]),
            "company": notes["company"] / np.maximum(notes["parents"], 1),
            "lookalikes": notes["lookalike_merits"] / (notes["lookalikes"] + 0.2),
        }

    def prospects(self, rows: Rows) -> dict[str, Floats]:
        """For exploring."""
        folder = self._of_folders(rows)
        return {
            **{
                name: self.notes[name][rows] for name in ("label", "contents", "folder_index", "folder_depth")
            },
            "nearness": np.reciprocal(self.notes["depth"][rows]),
            "folder_growth": folder["growth"] / (folder["pages"] + 1),
        }

    def aim(self, directions: Floats) -> None:
        self._directions = np.ascontiguousarray(directions[:, :_DIMENSIONS].T)

    def raise_to(self, name: str, rows: Rows, values: Floats | float) -> None:
        np.maximum.at(self.notes[name], rows, values)

    def add(self, keys: Sequence[str], labels: Floats, closeness: Floats, level: int) -> Rows:
        """New URLs, for which there must be room, with what the pages fetched so far say of them."""
        rows = np.array([self._free.pop() for _ in keys], dtype=np.intp)
        for key, row in zip(keys, rows.tolist(), strict=True):
            self.row_of[key], self.keys[row] = row, key
        self._used = max(self._used, int(rows.max()) + 1)
        self._serials[rows] = self._last_serial + 1 + np.arange(len(rows))
        self._last_serial += len(rows)
        self.levels[rows] = level
        self._waiting[rows] = True
        self._labels[rows] = labels = unit(labels[:, :_DIMENSIONS])
        self._folders[rows] = list(map(self._folder_id, keys))
        np.add.at(self._by_folder["links"], self._folders[rows], 1)
        np.add.at(self._by_folder["labels"], self._folders[rows], closeness)
        for column in self.notes.values():
            column[rows] = 0
        self.notes["label"][rows] = closeness
        fetched = slice(self._fetched)
        likeness = _likeness(labels @ self._fetched_labels[fetched].T)
        self.notes["lookalikes"][rows] = likeness.sum(axis=1)
        self.notes["lookalike_merits"][rows] = likeness @ self._fetched_merits[fetched]
        return rows

    def adopt(self, rows: Rows, merit: float) -> None:
        """Note that a page of this merit links to these."""
        self.notes["parents"][rows] += 1
        self.notes["parent_merits"][rows] += merit - FAIR_MERIT
        self.notes["endorsement"][rows] += merit**3
        self.notes["company"][rows] += self.notes["label"][rows].mean()

    def list_together(self, rows: Rows, merits: Sequence[float]) -> None:
        """Note that these stand in one list, with pages already fetched that had these merits."""
        together = _List(rows, self._serials[rows], 1 / (1 + (len(rows) + len(merits)) / _LIST_LENGTH))
        for row in rows.tolist():
            if len(self._lists[row]) < _MOST_LISTS:
                self._lists[row].append(together)
        self._tell(together, max(merits, default=0))

    def learn(self, row: int, merit: float, new_links: int) -> None:
        """Pass a fetched page's merit to its siblings, its lookalikes and its folder."""
        for together in self._lists[row]:
            self._tell(together, merit)
        used = slice(self._used)
        likeness = _likeness(self._labels[used] @ self._labels[row])
        self.notes["lookalikes"][used] += likeness
        self.notes["lookalike_merits"][used] += (merit - FAIR_MERIT) * likeness
        place = self._fetched % _REMEMBERED_LABELS
        self._fetched += 1
        self._fetched_labels[place] = self._labels[row]
        self._fetched_merits[place] = merit - FAIR_MERIT
        folder = self._folders[row]
        self._by_folder["pages"][folder] += 1
        self._by_folder["merits"][folder] += merit - FAIR_MERIT
        self._by_folder["growth"][folder] += np.log1p(new_links) - _USUAL_GROWTH

    def best(self, rows: Rows, ranks: Floats, count: int) -> list[str]:
        """The keys of the highest ranks. Of equals, the one that came first."""
        if len(rows) > count:
            high = ranks >= np.partition(ranks, -count)[-count]
            rows, ranks = rows[high], ranks[high]
        return [self.keys[row] for row in rows[np.lexsort((self._serials[rows], -ranks))[:count]].tolist()]

    def take(self, key: str) -> None:
        """Its row stays until its page has been learned from, or it is plain that none will come."""
        if (row := self.row_of.get(key)) is not None and self._waiting[row]:
            self._waiting[row] = False
            self._taken.append(key)
            if len(self._taken) > _MOST_TAKEN and (row := self.row_of.get(self._taken.popleft())) is not None:
                self.remove(row)

    def remove(self, row: int) -> None:
        del self.row_of[self.keys[row]]
        self._serials[row] = 0
        self._waiting[row] = False
        self._lists[row] = []
        self._free.append(row)

    def _tell(self, together: _List, merit: float) -> None:
        if hint(merit):
            present = together.rows[self._serials[together.rows] == together.serials]
            self.raise_to("best_sibling", present, together.weight * hint(merit))

    def _folder_id(self, key: str) -> int:
        folder = key.partition("?")[0].rstrip("/").rpartition("/")[0]
        if len(self._folder_ids) < _MOST_FOLDERS:
            return self._folder_ids.setdefault(folder, len(self._folder_ids))
        return self._folder_ids.get(folder, 0)

    def _of_folders(self, rows: Rows) -> dict[str, Floats]:
        folders = self._folders[rows]
        return {name: column[folders] for name, column in self._by_folder.items()}


def _likeness(cosines: Floats) -> Floats:
    """Cubed, since only labels that are much alike tell of each other."""
    positive = np.maximum(cosines, 0)
    return np.asarray(positive * positive * positive)
