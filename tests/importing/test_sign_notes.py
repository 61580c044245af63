"""A note on the sign, however it is worded, decides which way a settlement went."""

from pathlib import Path

import pytest

from tests.importing.files import readings, save, settlement

POSITIVE_IS_DOWN = [
    "注：“+”表示下沉，“-”表示上升",
    "注：正值为沉降，负值为隆起。",
    "说明：下沉为正 上抬为负",
    "沉降量以向下为正",
    "备注：+下沉 -上升",
    "备注：“－”表示隆起",
    "下沉(+)，上升(-)",
    "注：沉降为“+”，隆起为“-”",
    "注：正数表示沉降，负数表示回弹",
    "註：正值表示沉陷",
    "注：1.正沉负升；2.单位mm",
    "Positive values denote settlement.",
    "Sign convention: +ve = settlement, -ve = heave",
    "Note: settlement is shown as positive",
    "(+) settlement / (-) heave",
    "Downward movement positive",
    "Negative values indicate heave",
    "A plus sign means the point has gone down",
    "Sign: + down, - up",
    "Positive values indicate settlement rather than heave",
    "Settlement: positive; heave: negative",
]
NEGATIVE_IS_DOWN = [
    "注：“+”表示上升，“-”表示下沉",
    "注：沉降量正值为隆起",
    "注：“-”为下沉，反之为上升",
    "注：正值表示上抬，负值表示沉降",
    "注：沉降观测“+”为上升“-”为下降",
    "单位：mm（负为沉）",
    "注：各测点沉降正常",
    "注：沉降值已修正",
    "备注：本期沉降正值较多，无异常",
    "注：累计沉降为负值且不超过控制值",
    "Negative values indicate settlement but are not corrected for temperature",
    "注：K12+300处沉降较大",
    "注：本期沉降正在收敛，负责人已确认",
    "注：沉降控制值为+10/-30mm",
    "Negative values are settlement",
    "Settlement: positive is up",
    "Minus = settlement",
    "Note - settlement is within limits",
    "Note: settlement trigger +/- 10 mm",
    "Positive values indicate heave, not settlement",
    "Upward movement is positive and settlement negative",
]


@pytest.mark.parametrize(
    ("note", "sign"), [(note, -1) for note in POSITIVE_IS_DOWN] + [(note, 1) for note in NEGATIVE_IS_DOWN]
)
def test_note(note: str, sign: int, folder: Path, project: Path) -> None:
    report = save(folder / "r.csv", f"Ground settlement 14 June 2021\nPoint|Total (mm)\nA1|2\nA2|-3\n{note}")

    settlement("import", project, report)

    assert list(readings(project).values()) == [2 * sign, -3 * sign]


@pytest.mark.parametrize("note", ["(+) retained side, (-) open side", "minus = into hole", "In: negative"])
def test_a_note_that_is_not_understood_is_a_question(note, folder, project):
    text = f"Wall top horizontal displacement 14 June 2021\nPoint|Total (mm)\nA1|2\nA2|-3\n{note}"

    assert "--inward" in settlement("import", project, save(folder / "r.csv", text)).err


TABLE = "Point|Total (mm)\nA1|2\nA2|-3"
PLACES = {
    "title": "Ground settlement ({note})\nDate: 2021-06-14\n" + TABLE,
    "line above the title": "{note}\nGround settlement\nDate: 2021-06-14\n" + TABLE,
    "line above the headings": "Ground settlement\nDate: 2021-06-14\n{note}\n" + TABLE,
    "cell beside the date": "Ground settlement\nDate:|2021-06-14|{note}\n" + TABLE,
    "cell after a label": "Ground settlement\nDate: 2021-06-14\nSign convention|{note}\n" + TABLE,
    "heading": "Ground settlement\nDate: 2021-06-14\nPoint|Total (mm) ({note})\nA1|2\nA2|-3",
    "row under the headings": "Ground settlement\nDate: 2021-06-14\nPoint|Total (mm)\n|{note}\nA1|2\nA2|-3",
    "remark": "Ground settlement\nDate: 2021-06-14\nPoint|Total (mm)|Remarks\nA1|2|{note}\nA2|-3",
    "cell beside a heading": "Ground settlement\nDate: 2021-06-14\nPoint|Total (mm)||{note}\nA1|2\nA2|-3",
    "cell beside a reading": "Ground settlement\nDate: 2021-06-14\nPoint|Total (mm)\nA1|2||{note}\nA2|-3",
    "cell beside a maximum": "Ground settlement\nDate: 2021-06-14\n" + TABLE + "\nMaximum|2|{note}",
    "line under the signatures": "Ground settlement\nDate: 2021-06-14\n"
    + TABLE
    + "\nChecked by:\n\n\n{note}",
}


@pytest.mark.parametrize("note", ["positive is down", "Settlement +ve / heave -ve", "下沉为正"])
@pytest.mark.parametrize("place", PLACES)
def test_a_note_counts_wherever_it_stands(place, note, folder, project):
    report = save(folder / "r.csv", PLACES[place].format(note=note))

    settlement("import", project, report)

    assert list(readings(project).values()) == [-2, 3]
