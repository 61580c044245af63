"""The import preview, worked with the mouse and keyboard."""

import pytest
from PySide6.QtCore import Qt

from settlement_gui.domain.items import Item
from settlement_gui.importing.words.roles import Role
from tests.importing.files import grid, save

HEAD = "监测日期：2021年6月14日\n"
PROVED = HEAD + "点号|初始高程(m)|本次高程(m)|累计(mm)\nA1|4.5123|4.5071|-5.2\nA2|4.6234|4.6103|-13.1"


def lines_of(preview):
    return [preview.lines.item(row).text() for row in range(preview.lines.count())]


def pick(user, picker, value):
    """With the down arrow."""
    while picker.value != value:
        user.qtbot.keyClick(picker, Qt.Key.Key_Down)
        user.wait()


def press_import(user):
    user.qtbot.mouseClick(user.dialog.action, Qt.MouseButton.LeftButton)
    user.wait()


def workbook(folder):
    sheets = {"地表沉降": grid(PROVED), "其他": grid(HEAD + "点号|累计(mm)\nK1|-1.1")}
    return save(folder / "in" / "report.xlsx", sheets)


@pytest.mark.parametrize(
    ("user", "proof"),
    [
        (("en", "light"), "totals agree with levels in 2 of 2 rows"),
        (("zh_CN", "dark"), "2 行中有 2 行累计值与测值相符"),
    ],
    indirect=["user"],
)
def test_a_doubtful_sheet_waits_while_the_proved_one_is_imported(user, proof, tmp_path):
    user.drop(workbook(tmp_path))
    tabs = user.dialog.tabs
    user.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(0).center())
    assert any(proof in line for line in lines_of(user.dialog))

    press_import(user)

    assert {point.name for point in user.session.site.points.values()} == {"A1", "A2"}


def test_an_item_answers_only_the_sheet_that_asked(user, tmp_path):
    user.drop(workbook(tmp_path))
    pick(user, user.dialog.corrections.item, Item.BUILDING)
    press_import(user)

    items = {point.name: point.item for point in user.session.site.points.values()}
    assert items == {"A1": Item.GROUND, "A2": Item.GROUND, "K1": Item.BUILDING}


def test_marking_a_column_settles_two_that_could_be_the_total(user, tmp_path):
    user.drop(save(tmp_path / "in" / "地表沉降.xlsx", HEAD + "点号|累计(mm)|累计(mm)\nA1|-5.2|-7.1"))
    preview = user.dialog
    assert not preview.action.isEnabled()

    user.click_row(preview.grid, preview.model.index(2, 2))
    preview.mark(Role.TOTAL)
    user.wait()
    press_import(user)

    assert user.values("A1") == [-7.1]


def test_an_encoding_is_chosen_where_it_is_asked(user, tmp_path):
    path = tmp_path / "readings.csv"
    path.write_bytes("point,item,time,value\n甲1,ground,2021-06-14,-0.3".encode("gbk"))
    user.drop(path)

    pick(user, user.dialog.corrections.encoding, "gb18030")
    press_import(user)

    assert user.values("甲1") == [-0.3]


def test_a_second_pits_report_waits_for_its_pit(user, tmp_path):
    user.drop(save(tmp_path / "in" / "a.xlsx", f"A区地表沉降\n{HEAD}点号|累计(mm)\nA1|-5.2\nA2|-13.1"))
    press_import(user)
    user.drop(save(tmp_path / "in" / "b.xlsx", f"B区地表沉降\n{HEAD}点号|累计(mm)\nA1|-1.2\nA2|-2.1"))
    assert not user.dialog.action.isEnabled()

    user.qtbot.keyClicks(user.dialog.corrections.pit, "B")
    user.dialog.corrections.pit.editingFinished.emit()
    user.wait()
    press_import(user)

    assert sorted(user.session.site.readings.value) == [-13.1, -5.2, -2.1, -1.2]
