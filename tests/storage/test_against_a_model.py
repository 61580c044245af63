"""Random runs of import, edit, removal, undo, merge, upgrade and reopen on two copies, checked against plain dictionaries."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from settlement_gui.domain.edit import Edit, ReadingConflict, ReadingKey, RecordConflict
from settlement_gui.importing.choices import Request
from settlement_gui.storage.project import Project
from settlement_gui.workflows import editing, entering, importing
from tests.sites import START, contents, day, moment, point, site, stored
from tests.storage.files import rewrite_as_format_1

NAMES = ("P1", "P2")
FIELDS = ("x_m", "distance_m")
SIDES = st.integers(0, 1)
DAYS = st.integers(0, 2)


class TwoCopies(RuleBasedStateMachine):
    """Every value that is written is new, so the model needs no notion of history: only of what changed since the last merge."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.count = 0
        first = stored(site({name: [-1.0] for name in NAMES}), self.folder / "0.pitproj")
        self.projects = [first, Project(shutil.copy(first.path, self.folder / "1.pitproj"))]
        self.models = [{(name, 0): -1.0 for name in NAMES} for _side in range(2)]
        self.touched = [set(), set()]
        self.undoable = [[], []]
        self.merged_fields = {(name, field): None for name in NAMES for field in FIELDS}
        self.fields = [dict(self.merged_fields) for _side in range(2)]
        self.taken_back = set()

    def teardown(self):
        shutil.rmtree(self.folder)

    def fresh_value(self):
        self.count += 1
        return -1 - self.count / 8

    def write(self, side, edits, values):
        changes = self.projects[side].apply(edits)
        self.undoable[side].append((changes, dict(self.models[side]), dict(self.fields[side]), values))
        self.models[side] |= values
        self.touched[side] |= values.keys()

    @rule(side=SIDES, days=DAYS, names=st.sets(st.sampled_from(NAMES), min_size=1))
    def import_report(self, side, days, names):
        values = {(name, days): self.fresh_value() for name in sorted(names)}
        path = self.folder / "report.csv"
        path.write_text(
            "pit,point,item,time,value\n"
            + "".join(f"A,{name},ground,{day(days)},{value}\n" for (name, _), value in values.items())
        )
        self.write(side, importing.preview(self.projects[side], {path: Request()}).edits, values)

    @rule(side=SIDES, days=DAYS, name=st.sampled_from(NAMES))
    def type_reading(self, side, days, name):
        value = self.fresh_value()
        entry = entering.Entry(ReadingKey(point(name).id, moment(days)), str(value))
        self.write(
            side, [entering.entered(self.projects[side].snapshot(), [entry], False)[0]], {(name, days): value}
        )

    @rule(side=SIDES, name=st.sampled_from(NAMES), field=st.sampled_from(FIELDS))
    def edit_field(self, side, name, field):
        if held := self.projects[side].snapshot().points.get(point(name).id):
            value = -self.fresh_value()
            self.write(side, [Edit("Edit", [replace(held, **{field: value})])], {})
            self.fields[side][name, field] = value

    @rule(side=SIDES, upgrades=st.booleans())
    def come_from_format_1(self, side, upgrades):
        """If it is not upgraded now, it is at its next change, and is merged as it stands."""
        rewrite_as_format_1(self.projects[side].path)
        self.projects[side] = Project(self.projects[side].path, upgrades)

    @rule(side=SIDES)
    def undo(self, side):
        if self.undoable[side]:
            changes, self.models[side], self.fields[side], values = self.undoable[side].pop()
            self.taken_back |= set(values.values())
            self.projects[side].revert(changes, "Undo")

    @rule(side=SIDES)
    def reopen(self, side):
        self.projects[side] = Project(self.projects[side].path)

    @rule(side=SIDES)
    def merge_and_settle(self, side):
        ours = self.projects[side]
        theirs = self.projects[1 - side]
        ours.merge(theirs)
        expected = {}
        for key in self.models[0].keys() | self.models[1].keys():
            editors = [copy for copy in (0, 1) if key in self.touched[copy]] or [0]
            if versions := {self.models[copy][key] for copy in editors if key in self.models[copy]}:
                expected[key] = versions
        merged = ours.snapshot()
        disputed = {
            self.key(merged, conflict.key.point_id, conflict.key.time): set(conflict.versions.value.tolist())
            for conflict in merged.conflicts
            if isinstance(conflict, ReadingConflict)
        }
        assert disputed == {key: versions for key, versions in expected.items() if len(versions) > 1}
        for key, old in self.merged_fields.items():
            new = {fields[key] for fields in self.fields} - {old}
            assert self.versions_of(merged, *key) == (new or {old})
        ours.apply([editing.settled(conflict, 0) for conflict in merged.conflicts])
        self.take_fields(ours)
        theirs.merge(ours)
        assert contents(ours.snapshot()) == contents(theirs.snapshot())
        self.models = [{key: min(versions) for key, versions in expected.items()} for _side in range(2)]
        self.touched = [set(), set()]
        self.undoable = [[], []]

    @staticmethod
    def versions_of(snapshot, name, field):
        rivals = [
            one
            for conflict in snapshot.conflicts
            if isinstance(conflict, RecordConflict)
            for one in conflict.versions
        ]
        return {getattr(one, field) for one in [*snapshot.points.values(), *rivals] if one.name == name}

    def fields_in(self, project):
        held = {one.name: one for one in project.snapshot().points.values()}
        return {(name, field): getattr(held.get(name), field, None) for name in NAMES for field in FIELDS}

    def take_fields(self, project):
        self.merged_fields = self.fields_in(project)
        self.fields = [dict(self.merged_fields) for _side in range(2)]

    @staticmethod
    def key(snapshot, point_id, time):
        return snapshot.points[point_id].name, (time - START).days

    def values(self, project):
        held = project.snapshot()
        columns = (held.readings.point_id, held.readings.time, held.readings.value)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return {self.key(held, point_id, time): value for point_id, time, value in rows}

    @invariant()
    def files_match_the_model(self):
        assert list(map(self.values, self.projects)) == self.models
        assert list(map(self.fields_in, self.projects)) == self.fields

    @invariant()
    def an_open_project_reads_as_a_reopened_one(self):
        for project in self.projects:
            assert contents(project.snapshot()) == contents(Project(project.path, upgrades=False).snapshot())


class TwoCopiesWithRemovals(TwoCopies):
    """What a merge must do with a removed point is not modelled in full, but it loses nothing new, and brings back nothing undone."""

    shared = frozenset({-1.0})  # the values that both copies had after the last merge

    @rule(side=SIDES, name=st.sampled_from(NAMES))
    def remove_point(self, side, name):
        held = self.projects[side].snapshot()
        if doomed := [known for known in held.points.values() if known.name == name]:
            self.write(side, [editing.removed(held, [], doomed)], {})
            self.models[side] = {key: value for key, value in self.models[side].items() if key[0] != name}
            self.fields[side] |= {(name, field): None for field in FIELDS}

    @rule(side=SIDES, days=DAYS, name=st.sampled_from(NAMES))
    def type_reading(self, side, days, name):
        if point(name).id in self.projects[side].snapshot().points:
            super().type_reading(side, days, name)

    @rule(side=SIDES)
    def merge_and_settle(self, side):
        ours = self.projects[side]
        theirs = self.projects[1 - side]
        added = {value for model in self.models for value in model.values()} - self.shared
        ours.merge(theirs)
        merged = ours.snapshot()
        kept = [
            merged.readings,
            *(one.versions for one in merged.conflicts if isinstance(one, ReadingConflict)),
        ]
        values = {value for readings in kept for value in readings.value.tolist()}
        assert added <= values
        assert not values & self.taken_back
        for key, old in self.merged_fields.items():
            assert {fields[key] for fields in self.fields} - {old, None} <= self.versions_of(merged, *key)
        ours.apply([editing.settled(conflict, 0) for conflict in merged.conflicts])
        self.take_fields(ours)
        theirs.merge(ours)
        assert contents(ours.snapshot()) == contents(theirs.snapshot())
        self.models = [self.values(ours), self.values(ours)]
        self.shared = set(self.models[0].values())
        self.undoable = [[], []]


TestTwoCopies = TwoCopies.TestCase
TestTwoCopiesWithRemovals = TwoCopiesWithRemovals.TestCase
TestTwoCopies.settings = TestTwoCopiesWithRemovals.settings = settings(
    max_examples=25, stateful_step_count=25, derandomize=True, deadline=None, database=None
)
