"""The walk-round: a form that starts from the last one, and its photos."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.record import Record
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.walk_round import (
    CHECKS,
    Photo,
    Result,
    Sighting,
    Walk,
    WalkLine,
    WalkRound,
    last_walk_day,
    walk_on,
)

LONGEST_SIDE_PX = 1600  # half an A4 page at 270 dots to the inch
_JPEG_QUALITY = 80
_THUMBNAIL_PX = 192
_MOST_PIXELS = 120_000_000  # more than a phone's camera has


def form_for(site: Snapshot, pit_id: int, day: date, inspector: str) -> Walk:
    """That day's round, or else the last one's results and remarks, to be confirmed or changed."""
    last_day = last_walk_day(site, pit_id, day)
    last = walk_on(site, pit_id, last_day) if last_day else None
    if last is None:
        return Walk(pit_id, day, inspector, "", tuple(WalkLine(check, Result.NORMAL) for check in CHECKS))
    return last if last.day == day else replace(last, day=day, inspector=inspector, summary="", photos=())


def recorded(site: Snapshot, walk: Walk, new_photos: Sequence[bytes] = ()) -> Edit:
    """The form as it now stands replaces that day's. `site` is the project as the form saw it."""
    if not walk.inspector.strip():
        raise Refusal(_("Give your name."))
    if walk.day > date.today():
        raise Refusal(_("The date is in the future."))
    not_applicable = tuple(line.check.key for line in walk.lines if line.result is Result.NOT_APPLICABLE)
    records: list[Record] = [
        WalkRound(walk.pit_id, walk.day, walk.inspector.strip(), walk.summary.strip(), not_applicable),
        *walk.photos,
    ]
    worth_noting = [
        line for line in walk.lines if line.remark.strip() or line.result.rank < Result.NORMAL.rank
    ]
    records += [_sighting(site, walk, line) for line in worth_noting]
    results = {(line.check.key, line.result) for line in worth_noting}
    digests = {photo.digest for photo in walk.photos}
    known_checks = {check.key for check in CHECKS}
    dropped: list[Record] = [
        seen
        for seen in site.records(Sighting)
        if (seen.pit_id, seen.day) == (walk.pit_id, walk.day)
        if seen.check in known_checks and (seen.check, seen.result) not in results
    ]
    dropped += [
        photo
        for photo in site.records(Photo)
        if (photo.pit_id, photo.day) == (walk.pit_id, walk.day) and photo.digest not in digests
    ]
    return Edit(_("Record the walk-round"), records, dropped, attachments=new_photos)


def _sighting(site: Snapshot, walk: Walk, line: WalkLine) -> Sighting:
    sighting = Sighting(walk.pit_id, walk.day, line.check.key, line.result, line.remark.strip())
    if line.result is not Result.NORMAL and line.result is not Result.NOT_APPLICABLE and not sighting.remark:
        raise Refusal(_("Say what you saw, and where: {check}.").format(check=line.check.label))
    if line.result is not Result.DANGER:
        return sighting
    in_pit = [point.id for point in site.points.values() if point.pit_id == walk.pit_id]
    if not in_pit:
        raise Refusal(_("An alarm belongs to a point, and this pit has none. Add a point first."))
    return replace(sighting, near_point_id=line.near_point_id if line.near_point_id in in_pit else in_pit[0])


def scaled_photo(path: Path) -> bytes:
    """An upright JPEG that is small enough to keep every day. The camera's notes, such as its position, are dropped."""
    from PIL import Image, ImageOps

    try:
        with Image.open(path, formats=("JPEG", "PNG", "WEBP", "BMP", "TIFF")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            image.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
            upright = ImageOps.exif_transpose(image).convert("RGB")
    except Image.DecompressionBombError:
        raise Refusal(_("{file} is too large for a photo.").format(file=path.name)) from None
    except (OSError, ValueError, SyntaxError):
        raise Refusal(
            _("{file} cannot be read as a photo. Save it as a JPEG.").format(file=path.name)
        ) from None
    buffer = io.BytesIO()
    upright.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()


def thumbnail(photo: bytes) -> bytes:
    """A small PNG of a stored photo, which JPEG's own scaling makes in a few milliseconds. Empty if it is damaged."""
    from PIL import Image

    buffer = io.BytesIO()
    with (
        suppress(OSError, Image.DecompressionBombError),
        Image.open(io.BytesIO(photo), formats=["JPEG"]) as image,
    ):
        image.thumbnail((_THUMBNAIL_PX, _THUMBNAIL_PX), reducing_gap=1)
        image.save(buffer, "PNG", compress_level=0)
    return buffer.getvalue()
