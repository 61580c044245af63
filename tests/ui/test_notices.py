"""Notices, set up and sent from the real window to servers on this computer."""

import pytest

from tests.notices.servers import HOST, PASSWORD, chat, mailbox, on_this_computer_only  # noqa: F401
from tests.sites import site


@pytest.fixture
def notifier(user, qtbot):
    user.open(site({"P1": [-31]}, total=30))
    made = user.window.attention.notifier
    yield made
    qtbot.waitUntil(lambda: not made.errand.is_busy, timeout=20_000)


def add_chat(user, url):
    user.menu("notices")
    user.click("Add a chat…")
    user.fill(**{"Name": "Office", "Robot's address": url})
    user.enter()


def test_mail_is_set_up_tested_and_sent(user, notifier, qtbot, mailbox):  # noqa: F811
    user.menu("notices")
    dialog = user.dialog
    user.click("Add mail…")
    server = f"{HOST}:{mailbox.port}"
    user.fill(**{"Name": "Designer", "Send to": "a@example.com", "Mail server": server, "Security": "None"})
    user.enter()
    assert "sender's address" in user.dialog.problem.text()
    user.fill(**{"Sender's address": "site@example.com", "Password": PASSWORD})
    user.enter()
    qtbot.waitUntil(lambda: len(mailbox.mails) == 1, timeout=20_000)
    assert mailbox.mails[0][1]["Subject"].startswith("[site] Red P1")
    dialog.view.selectRow(0)
    user.click("Send a test")
    qtbot.waitUntil(lambda: dialog.outcome.text() == "The test was sent.", timeout=20_000)
    assert mailbox.mails[1][1]["Subject"] == "[site] Test"


def test_a_failed_send_is_shown_and_tried_again(user, notifier, qtbot, chat):  # noqa: F811
    chat.status = 500
    add_chat(user, chat.url)
    qtbot.waitUntil(lambda: "Office was not sent" in user.notices.get("sending", ""), timeout=20_000)
    chat.status = 200
    notifier.retrier.setInterval(50)
    qtbot.waitUntil(lambda: not user.notices["sending"], timeout=20_000)
    notifier.retrier.stop()
    assert len(chat.posts) == 1


def test_a_server_that_does_not_answer_holds_nothing_up(user, notifier, chat):  # noqa: F811
    chat.may_answer.clear()
    add_chat(user, chat.url)
    user.dialog.reject()
    user.menu("earlier")
    user.menu("close")
    assert user.session.project is None
    assert notifier.errand.is_busy
    chat.may_answer.set()
