import shutil
import stat
import sys
from datetime import datetime, timedelta

import pytest
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

from settlement_gui.domain.alert import Action, Level
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import use_language
from settlement_gui.notices.channels import Message, mail_url, send, service_name, webhook_url
from settlement_gui.notices.setup import Office, Recipient, Setup
from settlement_gui.workflows.assessing import acted
from settlement_gui.workflows.monitor import Monitor, record
from settlement_gui.workflows.notifying import notify
from tests.notices.servers import HOST, PASSWORD
from tests.sites import daily_report, point, readings, site, stored

NOON = datetime(2021, 6, 2, 12)


class SiteOffice:
    def __init__(self, path, series, *recipients):
        self.project = stored(site(series, total=30), path)
        self.office = Office(self.project.uuid, path)
        self.office.save(Setup(recipients))

    def looks(self, hours=0):
        self.review = Monitor().measure(self.project.snapshot())
        record(self.project, self.review)
        return notify(self.office, "Station", self.review, NOON + timedelta(hours=hours))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.pitproj"


def to_chat(chat, name="Office", **wishes):
    return Recipient(name, chat.url, **{"wants_silence": False, **wishes})


def test_an_alarm_is_told_once_and_again_when_it_worsens(chat, path):
    office = SiteOffice(path, {"P1": [-31], "P2": [-22]}, to_chat(chat))
    assert office.looks() == office.looks() == []
    assert chat.texts == [
        "[Station] Red P1\nRed P1 · Ground · A: 31.0 mm on 1 Jun 2021, 103% of the limit of 30 mm."
    ]
    office.project.apply([Edit("Read", batches=[Batch(readings(point("P1"), {1: -36}))])])
    office.looks()
    assert "36.0 mm" in chat.texts[1]


def test_each_recipient_has_its_own_least_level(chat, path):
    recipients = (
        to_chat(chat, "Designer", least_level=Level.ORANGE),
        to_chat(chat, "Agent", least_level=Level.YELLOW),
    )
    SiteOffice(path, {"P1": [-22]}, *recipients).looks()
    assert [text.split("\n")[0] for text in chat.texts] == ["[Station] Yellow P1"]


def test_reminders_go_on_until_it_is_acknowledged(chat, path):
    office = SiteOffice(path, {"P1": [-31]}, to_chat(chat))
    for hours in (0, 3.9, 4, 5):
        office.looks(hours)
    assert [text.split("\n")[0] for text in chat.texts] == ["[Station] Red P1", "[Station] Reminder: Red P1"]
    office.project.apply(
        [acted(office.project.snapshot(), office.review.register.open, Action.ACKNOWLEDGED, "Agent", "")]
    )
    office.looks(hours=20)
    assert len(chat.texts) == 2


def test_data_that_stops_is_told_once(chat, path):
    office = SiteOffice(path, {"P1": [-1, -2]}, to_chat(chat, wants_silence=True))
    office.looks()
    office.looks(hours=20)
    (text,) = chat.texts
    assert "Last read on 2 Jun 2021" in text


def test_a_failed_send_is_said_without_its_secret_and_tried_again(chat, path):
    office = SiteOffice(path, {"P1": [-31]}, to_chat(chat))
    chat.status = 500
    (failure,) = office.looks()
    assert failure.startswith("The notice to Office was not sent")
    assert "s3cret" not in failure
    chat.status = 200
    assert office.looks() == []
    assert len(chat.texts) == 1


def test_one_recipient_that_fails_does_not_hold_up_another(chat, mailbox, path):
    chat.status = 500
    by_mail = Recipient(
        "Mail", mail_url(f"{HOST}:{mailbox.port}", "insecure", "", "", "site@example.com", "a@example.com")
    )
    assert len(SiteOffice(path, {"P1": [-31]}, to_chat(chat), by_mail).looks()) == 1
    assert len(mailbox.mails) == 1


def test_mail_is_plain_text_in_the_users_language(mailbox, path):
    use_language("zh_CN")
    url = mail_url(
        f"{HOST}:{mailbox.port}", "insecure", "site@example.com", PASSWORD, "", "a@example.com, b@example.com"
    )
    assert SiteOffice(path, {"<b>A&B</b>": [-31]}, Recipient("Mail", url, wants_silence=False)).looks() == []
    assert [to for to, _mail in mailbox.mails] == [["a@example.com"], ["b@example.com"]]
    mail = mailbox.mails[0][1]
    assert mail["Subject"] == "[Station] 红色 <b>A&B</b>"
    assert mail.get_content_type() == "text/plain"
    assert "<b>A&B</b>" in mail.get_content()


def test_a_wrong_password_is_a_failure(mailbox):
    url = mail_url(f"{HOST}:{mailbox.port}", "insecure", "site@example.com", "wrong", "", "a@example.com")
    assert send(url, Message("Title", ("Text",)))
    assert mailbox.mails == []


@pytest.fixture
def robots(chat, monkeypatch):
    """WeCom's and DingTalk's addresses, with the library turned to the local server before any is used."""
    local = f"http://{HOST}:{chat.server_port}"
    monkeypatch.setattr(NotifyWeComBot, "notify_url", local + "/wecom?key={key}")
    monkeypatch.setattr(NotifyDingTalk, "notify_url", local + "/dingtalk?access_token={token}")
    return {
        "wecom": webhook_url("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=abc-123"),
        "dingtalk": webhook_url(" https://oapi.dingtalk.com/robot/send?access_token=abc123 ", "SECabc"),
    }


@pytest.mark.parametrize("robot", ["wecom", "dingtalk"])
def test_a_robots_address_is_pasted_as_it_was_given(chat, robots, robot):
    assert send(robots[robot], Message("报警", ("DB1 31.0 mm",))) == ""
    ((path, body),) = chat.posts
    assert path.startswith(f"/{robot}?")
    assert ("sign=" in path) is (robot == "dingtalk")
    assert body["text"]["content"].split() == ["报警", "DB1", "31.0", "mm"]


@pytest.mark.parametrize("robot", ["wecom", "dingtalk"])
def test_a_robot_that_refuses_with_http_200_is_a_failure(chat, robots, robot):
    chat.answer = {"errcode": 310000, "errmsg": "keywords not in content"}
    assert "310000" in send(robots[robot], Message("Title", ("Text",)))


def test_hundreds_of_alarms_fit_one_chat_message(chat, robots):
    send(robots["wecom"], Message("报警", tuple(f"红色 DB{n}：累计 31.0 mm，已达控制值" for n in range(360))))
    ((_path, body),) = chat.posts
    assert 1500 < len(body["text"]["content"].encode()) <= 2048
    assert body["text"]["content"].endswith("more. See the project.")


def test_a_teams_address_is_recognised():
    pasted = "https://prod-1.westeurope.logic.azure.com:443/workflows/abc/triggers/manual/paths/invoke?api-version=2016-06-01&sig=xyz"
    assert "Teams" in service_name(webhook_url(pasted))


@pytest.mark.parametrize("pasted", ["", "the office", "http://[", "unknown://thing"])
def test_what_is_no_address_is_refused(pasted):
    with pytest.raises(Refusal, match="not the address"):
        webhook_url(pasted)


def test_nothing_of_the_set_up_is_in_the_project_and_only_its_owner_can_read_it(chat, path):
    office = SiteOffice(path, {"P1": [-31]}, to_chat(chat))
    office.looks()
    assert b"s3cret" not in path.read_bytes()
    (setup_file,) = office.office.log_file.parent.glob("*.json")
    assert sys.platform == "win32" or stat.S_IMODE(setup_file.stat().st_mode) == 0o600


def test_a_copy_or_another_project_in_its_place_sends_nothing(settlement, chat, path, tmp_path):
    SiteOffice(path, {"P1": [-31]}, to_chat(chat))
    copy = shutil.copy(path, tmp_path / "copy.pitproj")
    stored(site({"P1": [-31]}, total=30), tmp_path / "other.pitproj").path.replace(path)
    for project in (copy, path):
        assert "No notices are set up" in settlement("notices", project, "--send", status=2).err
    assert chat.posts == []


def test_a_project_that_was_moved_is_offered_its_set_up(chat, path, tmp_path):
    office = SiteOffice(path, {"P1": [-31]}, to_chat(chat))
    elsewhere = Office(office.project.uuid, tmp_path / "moved.pitproj")
    assert elsewhere.left_behind() is None
    path.rename(tmp_path / "moved.pitproj")
    assert elsewhere.left_behind().recipients == (to_chat(chat),)


def test_the_command_sets_up_tests_sends_and_removes(settlement, chat, path):
    stored(site({"P1": [-31]}, total=30), path)
    added = settlement("notices", path, "--add", "Office", chat.url, "--level", "orange", "--no-data-stops")
    assert added.rows[0]["level"] == "orange"
    assert "s3cret" not in added.out
    settlement("notices", path, "--test", "Office")
    assert "This is a test" in chat.texts[0]
    chat.status = 500
    assert "will be tried again" in settlement("notices", path, "--send", status=2).err
    chat.status = 200
    assert settlement("notices", path, "--send").rows[0]["last_sent"]
    assert settlement("notices", path, "--remove", "Office").rows == []


def test_a_scheduled_import_sends_them(settlement, chat, path, tmp_path):
    settlement("import", path, daily_report(tmp_path, 0, {"DB1": -28, "DB2": -1}))
    settlement("limits", path, "--item", "ground", "--total", 30)
    settlement("notices", path, "--add", "Office", chat.url, "--no-data-stops")
    settlement("import", path, daily_report(tmp_path, 1, {"DB1": -30.5, "DB2": -1.1}))
    (text,) = chat.texts
    assert "Red DB1" in text
