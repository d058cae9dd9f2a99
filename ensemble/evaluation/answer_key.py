"""What counts as right in a document. Every figure of `evaluate`, `compare` and the study rests on this."""

from collections.abc import Hashable, Mapping, Set
from typing import Any, NamedTuple

from rysann.documents import Document, groups_of


class Key(NamedTuple):
    """A group is found if any of its answers is. An answer in no group, and not optional, is wrong."""

    groups: tuple[frozenset[Any], ...]
    optional: frozenset[Any] = frozenset()

    def missed(self, answers: Set[Hashable]) -> list[frozenset[Any]]:
        return [group for group in self.groups if group.isdisjoint(answers)]

    def wrong(self, answers: Set[Any]) -> frozenset[Any]:
        return frozenset(answers).difference(self.optional, *self.groups)


def label_ids(document: Document) -> frozenset[str]:
    return document.optional.union(*groups_of(document))


def key_of(document: Document, current: Mapping[str, str]) -> Key:
    """In current ids. Two spellings of one plain label count once."""
    groups = [frozenset(current[id] for id in group) for group in groups_of(document)]
    optional = frozenset(current[id] for id in document.optional)
    return Key(tuple(groups if document.required else dict.fromkeys(groups)), optional)
