"""The walk-round is recorded, carried to the next day, merged, and raises alarms."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.walk_round import Photo, Result, walk_on
from settlement_gui.workflows import walking
from settlement_gui.workflows.projects import merge
from tests.sites import PIT, day


def walked(crew, days, photos=(), inspector="Wang", **seen):
    """`seen` gives a result and a remark by the key of a check."""
    form = walking.form_for(crew.site, PIT.id, day(days), inspector)
    lines = tuple(
        line._replace(result=seen[line.check.key][0], remark=seen[line.check.key][1])
        if line.check.key in seen
        else line
        for line in form.lines
    )
    added = tuple(Photo(PIT.id, day(days), digest_of(data)) for data in photos)
    crew.project.apply(
        [walking.recorded(crew.site, replace(form, lines=lines, photos=form.photos + added), photos)]
    )


def noted(walk):
    return {
        line.check.key: (line.result, line.remark) for line in walk.lines if line.result is not Result.NORMAL
    }


def test_the_form_starts_from_the_last_one_without_its_photos(crew):
    crew.add("DB1")
    seen = {"drainage": (Result.ABNORMAL, "Ponding"), "blasting": (Result.NOT_APPLICABLE, "")}
    walked(crew, 0, [b"photo"], **seen)
    form = walking.form_for(crew.site, PIT.id, day(3), "Li")
    assert noted(form) == seen
    assert form.inspector == "Li"
    assert form.photos == ()


def test_a_line_that_is_put_back_to_normal_is_gone(crew):
    crew.add("DB1")
    walked(crew, 0, drainage=(Result.ABNORMAL, "Ponding"))
    walked(crew, 0, drainage=(Result.NORMAL, ""))
    assert noted(walk_on(crew.site, PIT.id, day(0))) == {}


def test_what_is_not_normal_needs_a_remark(crew):
    crew.add("DB1")
    with pytest.raises(Refusal, match="Say what you saw"):
        walked(crew, 0, inflow=(Result.DANGER, " "))


def test_a_merge_keeps_the_danger_and_both_laptops_photos(crew):
    crew.add("DB1")
    laptop = crew.copy()
    walked(crew, 0, [b"one"], inflow=(Result.ABNORMAL, "Damp"))
    walked(laptop, 0, [b"two"], "Li", inflow=(Result.DANGER, "Running sand"))
    merge(crew.project, laptop.project.path)
    walk = walk_on(crew.site, PIT.id, day(0))
    assert noted(walk) == {"inflow": (Result.DANGER, "Running sand; Damp")}
    assert {crew.site.attachment(photo.digest) for photo in walk.photos} == {b"one", b"two"}


def test_a_danger_is_a_red_alarm(crew, settlement):
    crew.take_rows("level_m", ["DB1", 1, 3.5])
    walked(crew, 0, inflow=(Result.DANGER, "Running sand"))
    (alarm,) = [row for row in settlement("alerts", crew.project.path).rows if row["level"] == "red"]
    assert "Running sand" in alarm["reason"]


def test_a_photo_is_turned_upright_and_scaled_down(tmp_path):
    notes = Image.Exif()
    notes[0x0112] = 6  # taken with the phone on its side
    Image.new("RGB", (4000, 3000)).save(tmp_path / "a.jpg", exif=notes)
    scaled = Image.open(io.BytesIO(walking.scaled_photo(tmp_path / "a.jpg")))
    assert scaled.size == (1200, 1600)
    assert not scaled.getexif()


def test_a_file_that_is_no_photo_is_named(tmp_path):
    (tmp_path / "a.jpg").write_text("not a picture")
    with pytest.raises(Refusal, match=r"a\.jpg cannot be read"):
        walking.scaled_photo(tmp_path / "a.jpg")
