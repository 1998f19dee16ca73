"""Puts each task in its phase and its wave, and finds the headings that are tasks themselves."""

import re
from collections.abc import Iterator
from functools import cached_property

from attrs import Factory, define, evolve

from . import items, markers
from .depends import key
from .markdown import Line
from .markers import Marker
from .outline import Section, is_wave
from .tasks import Phase, Status, Task

#: Of two tasks, the one with the greater rank is in the later declared wave.
Rank = tuple[int, int]


@define
class Layout:
    _bodies: dict[Section, list[Task]]
    tasks: list[Task] = Factory(list)
    #: Each phase or wave heading, with the positions of the tasks beneath it.
    spans: list[tuple[re.Match[str], range]] = Factory(list)
    _held: dict[Section, list[Task]] = Factory(dict)
    #: For each task, the line of the phase heading within which its wave heading is numbered.
    _scopes: list[int] = Factory(list)

    def visit(
        self, section: Section, owner: Section, wave: int | None = None, scope: int = 0
    ) -> None:
        phase, start, found = section.phase, len(self.tasks), self._bodies[section]
        if phase and is_wave(phase):
            number = re.match(r"\d{1,6}", phase["id"])
            wave = int(number[0]) if number else None
        elif phase and wave is None:
            scope = section.heading.number
        if heading_task := self._as_task(section):
            found = [heading_task]
        elif not owner.phase or (phase and not is_wave(phase)):
            owner = section
        title = owner.title
        for task in found:
            task = evolve(task, phase=title, wave=wave if task.wave is None else task.wave)
            self.tasks.append(task)
            self._scopes.append(0 if wave is None else scope)
            self._held.setdefault(owner, []).append(task)
        for child in section.children:
            self.visit(child, owner, wave, scope)
        if phase:
            self.spans.append((phase, range(start, len(self.tasks))))

    def phases(self) -> Iterator[Phase]:
        for section, tasks in self._held.items():
            title = section.heading.text[section.start :]
            marker = items.own_marker(title)
            purposes = (line.raw[at:].strip() for line, at in _values(section, "purpose"))
            yield Phase(
                id=section.phase["id"] if section.phase else "",
                title=section.title,
                line=section.heading.number,
                tasks=tuple(tasks),
                status=marker.status if marker else None,
                tags=markers.tags(title),
                purpose=next(purposes, ""),
            )

    def wave_ranks(self) -> tuple[Rank | None, ...]:
        """Waves are numbered through the file, unless the phases each begin again."""
        pairs = list(zip(self._scopes, (task.wave for task in self.tasks), strict=True))
        waves = [wave for _, wave in set(pairs) if wave is not None]
        again = len(set(waves)) < len(waves)
        return tuple(None if wave is None else (scope * again, wave) for scope, wave in pairs)

    def _as_task(self, section: Section) -> Task | None:
        """A heading is a task if it has a status, and does not merely head other tasks."""
        beneath = self._bodies[section]
        if section.level < 2 or section.phase or any(map(items.has_marker, beneath)):
            return None
        title = section.heading.text[section.start :].rstrip()
        marker, id = items.own_marker(title), markers.leading_id(title)
        if id and key(id["id"]) in self._tabled:
            return None  # more about a row of a table
        said = [line.text[at:] for line, at in _values(section, "status")]
        marked = any(markers.opening_marker(text) and not _lists_markers(text) for text in said)
        in_title = marker and id and not self._marks_groups
        in_words = said and id and not id["id"].isdigit() and not _lists_markers(said[0])
        # Boxes beneath are the tasks, unless the heading has an id or they are given as its DoD.
        given_as_dod = beneath and any(
            line.number < beneath[0].line and not line.text[at:].strip()
            for line, at in _values(section, "dod")
        )
        has_status = marked and (id or given_as_dod) if beneath else marked or in_title or in_words
        if not has_status or section.is_legend or self._holds_tasks(section):
            return None
        unmarked = Marker(Status.UNKNOWN, len(title), len(title))
        task = items.titled(section.heading, section.start, marker or unmarked)
        return items.with_details(task, section.lines)

    @cached_property
    def _tabled(self) -> set[str]:
        tasks = (task for body in self._bodies.values() for task in body)
        return {key(task.id) for task in tasks if task.raw.lstrip().startswith("|")}

    @cached_property
    def _marks_groups(self) -> bool:
        """Whether this file marks numbered headings that stand over tasks."""
        heads = (section for section, body in self._bodies.items() if body and not section.phase)
        titles = (section.heading.text[section.start :] for section in heads)
        return any(markers.leading_id(title) and items.own_marker(title) for title in titles)

    def _holds_tasks(self, section: Section) -> bool:
        return any(
            child.phase or self._bodies[child] or self._holds_tasks(child) or self._as_task(child)
            for child in section.children
        )


def _values(section: Section, field: str) -> Iterator[tuple[Line, int]]:
    labels = ((line, items.labelled(line)) for line in section.lines)
    return ((line, label[1]) for line, label in labels if label and label[0] == field)


def _lists_markers(text: str) -> bool:
    """Whether it is a legend in one line."""
    before_the_note = re.split(r"[(\[—]| - ", text, maxsplit=1)[0]
    found = list(markers.markers(before_the_note))
    return len(found) > 1 and bool(re.search(r"[/,|、→>]", text[found[0].end : found[1].start]))
