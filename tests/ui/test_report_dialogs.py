from openpyxl import load_workbook

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.reports import IssuedReport
from settlement_gui.reporting.document import Banner
from tests.reporting.papers import coloured, pages, text_of
from tests.sites import daily_report, day, point, readings, site

SERIES = {"P1": [-20, -25, -31], "P2": [-1, -2, -3], point("LZ1", Item.COLUMN): [1, 2, 3]}


def previewed(user):
    """The dialog, once its preview has caught up."""
    dialog = user.dialog
    user.qtbot.waitUntil(lambda: dialog.is_settled and 0 in dialog.preview.images, timeout=30_000)
    user.wait()
    return dialog


def test_a_verdict_is_edited_beside_the_preview_and_issued(user):
    user.open(site(SERIES, total=30))
    user.menu("report")
    dialog = previewed(user)
    assert "At the Red level: Ground settlement P1" in dialog.words["verdict"].toPlainText()
    banner = next(
        block for block in dialog.preview.proof.document.parts[0].blocks if isinstance(block, Banner)
    )
    assert coloured(dialog.preview.images[0], banner.colour).mean() > 0.005
    dialog.scope.ticks["items"].tick_only("Ground")
    previewed(user)
    user.fill(**{"Analysis and verdict": "Stop digging at P1.", "Report no.": "RB-031"})
    assert previewed(user).preview.proof.document.number == "RB-031"
    path = user.will_choose(user.folder / "day.pdf")
    user.click("Issue…")
    assert "Stop digging at P1." in pages(path)[0]
    assert "LZ1" not in text_of(path)
    (issued,) = user.session.live.records(IssuedReport)
    assert issued.brief.number == "RB-031"
    assert issued.brief.verdict == "Stop digging at P1."


def test_a_verdict_does_not_follow_to_another_day_and_is_not_lost(user):
    user.open(site(SERIES, total=30))
    user.menu("report")
    dialog = previewed(user)
    user.fill(**{"Analysis and verdict": "Of the third"})
    dialog.scope.last.value = day(1)
    assert not dialog.action.isEnabled()
    assert "Yellow" in previewed(user).words["verdict"].toPlainText()
    dialog.scope.last.value = day(2)
    assert previewed(user).words["verdict"].toPlainText() == "Of the third"
    user.will_choose(user.folder / "no such folder" / "day.pdf")
    user.click("Issue…")
    assert "cannot be written" in dialog.problem.text()
    assert dialog.action.isEnabled()
    dialog.reject()


def test_the_window_says_when_an_issued_figure_is_revised(user):
    user.open(site(SERIES, total=30))
    user.menu("bulletin")
    previewed(user)
    path = user.will_choose(user.folder / "notice.pdf")
    user.click("Issue…")
    assert "Alarm notice" in pages(path)[0]
    user.session.edit(Edit("Revise", batches=[Batch(readings(point("P1"), {2: -26}))]))
    user.wait()
    assert user.notices["revised"] == "1 figure issued in report AN-001 has since been revised."
    user.menu("undo")
    assert user.notices["revised"] == ""


def test_a_weekly_report_in_word_has_the_letterhead(user):
    user.open(site(SERIES, total=30))
    user.menu("letterhead")
    user.fill(**{"Client": "Metro Co", "Ground settlement, Instrument model": "DiNi03"})
    user.click("Save")
    user.menu("stage_report")
    previewed(user)
    path = user.will_choose(user.folder / "week.docx")
    user.click("Issue…")
    assert [
        text for text in ("Weekly monitoring report", "Metro Co", "DiNi03") if text not in text_of(path)
    ] == []


def test_the_firms_own_form_is_filled_and_what_is_left_is_listed(user):
    user.open(site(SERIES, total=30))
    user.menu("own_form")
    user.dialog.form_path.setText(str(daily_report(user.folder, 1, {"P1": -25, "P2": -2})))
    path = user.will_choose(user.folder / "today.xlsx")
    user.click("Issue…")
    assert [cell.value for cell in load_workbook(path).active["B"][3:5]] == [-31, -3]
    assert user.dialog.windowTitle() == "Before you sign"
    user.dialog.reject()
