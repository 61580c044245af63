"""Setting up this computer's notices: who is told, how, and of what."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QDoubleSpinBox, QLineEdit, QWidget

from settlement_gui.domain.alert import Level
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table, Value
from settlement_gui.notices.channels import mail_url, webhook_url
from settlement_gui.notices.dispatch import Sent, send_test, sent_log
from settlement_gui.notices.setup import LONGEST_REMINDER_HOURS, Office, Recipient, Setup
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.notifier import Errand, Notifier
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import button, label
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows.notifying import title_of

# Reads a form's fields, and gives what makes a URL of them in a worker.
Address = Callable[[], Callable[[], str]]


class NoticesDialog(Form):
    def __init__(self, parent: QWidget, session: Session, notifier: Notifier) -> None:
        super().__init__(parent, _("Notices by mail or chat"))
        assert session.project, "the menu offers this only while a project is open"
        self._session = session
        self._notifier = notifier
        self._office = Office(session.project.uuid, session.project.path)
        self._title = title_of(session.project, session.live)
        self._setup = Setup()
        self.attempt(self._load)
        self.explain(
            _(
                "Notices are sent while this window is open, and by a scheduled import. Addresses and passwords stay on this computer, and are never put in the project."
            )
        )
        self.view = TableView(session)
        self.view.setMinimumHeight(110)
        self.view.row_opened.connect(lambda place: self._edit(self._setup.recipients[place]))
        self.put(self.view, 1)
        hours = QDoubleSpinBox(
            maximum=LONGEST_REMINDER_HOURS, decimals=1, specialValueText=_("Never"), keyboardTracking=False
        )
        hours.setValue(self._setup.reminder_hours)
        hours.valueChanged.connect(lambda value: self._save(replace(self._setup, reminder_hours=value)))
        self.add(_("Remind until acknowledged, every (hours)"), hours)
        self.outcome = label("", "muted", wraps=True)
        self.put(self.outcome)
        self.errand = Errand(self)
        self.errand.finished.connect(self._show_test)
        self._row_buttons = [button(_("Remove"), self._remove), button(_("Send a test"), self._test)]
        add_mail = button(_("Add mail…"), lambda: self._edit(None, self._ask_mail))
        add_chat = button(_("Add a chat…"), lambda: self._edit(None, self._ask_chat))
        for added in (add_mail, add_chat, *self._row_buttons):
            self.buttons.addButton(added, QDialogButtonBox.ButtonRole.ResetRole)
        notifier.errand.finished.connect(self._refresh)
        self._refresh()

    def _load(self) -> None:
        self._setup = self._office.setup()

    def _save(self, setup: Setup) -> None:
        if self.attempt(lambda: self._office.save(setup)):
            self._setup = setup
            self._refresh()
            self._notifier.send()

    def _refresh(self) -> None:
        log = sent_log(self._office)
        settings = self._session.live.settings
        rows: list[list[Value]] = []
        for recipient in self._setup.recipients:
            sent = log.get(recipient.name, Sent())
            extras = {_("Forecasts"): recipient.wants_forecasts, _("Data stops"): recipient.wants_silence}
            also = ", ".join(name for name, is_wanted in extras.items() if is_wanted)
            last_sent = sent.last_sent and sent.last_sent.replace(second=0, microsecond=0)
            rows.append(
                [recipient.name, settings.name_of(recipient.least_level), also, last_sent, sent.failure]
            )
        headings = [_("Name"), _("From level"), _("Also"), _("Last sent"), _("Problem")]
        self.view.show_table(Table(_("Notices by mail or chat"), headings, rows))
        for row_button in self._row_buttons:
            row_button.setEnabled(bool(rows))

    def _chosen(self) -> list[Recipient]:
        chosen = [self._setup.recipients[place] for place in self.view.chosen_rows]
        self.outcome.setText("" if chosen else _("Select a row first."))
        return chosen

    def _remove(self) -> None:
        chosen = self._chosen()
        kept = tuple(recipient for recipient in self._setup.recipients if recipient not in chosen)
        self._save(replace(self._setup, recipients=kept))

    def _test(self) -> None:
        title = self._title
        if (chosen := self._chosen()) and not self.errand.is_busy:
            self.outcome.setText(_("Sending…"))
            self.errand.start(
                lambda: [failure for recipient in chosen if (failure := send_test(recipient, title))]
            )

    def _show_test(self, failures: list[str]) -> None:
        self.outcome.setText(" ".join(failures) or _("The test was sent."))

    def _edit(self, old: Recipient | None, ask_address: Callable[[Form], Address] | None = None) -> None:
        """An address is a secret, and is never shown again. To change one, add it afresh."""
        others = [recipient for recipient in self._setup.recipients if recipient != old]
        shown = old or Recipient("", "")

        def store(url: str) -> None:
            new = Recipient(name.text().strip(), url, level.value, forecasts.isChecked(), silence.isChecked())
            self._save(replace(self._setup, recipients=(*others, new)))
            form.done(Form.DialogCode.Accepted)

        def submit() -> None:
            if not name.text().strip() or name.text().strip() in (recipient.name for recipient in others):
                form.complain(Refusal(_("Give it a name of its own.")))
            elif address:  # checking it loads the library, which is slow
                make_url = address()
                job = self._session.work("", lambda _progress: make_url(), store, form.complain)
                form.finished.connect(job.cancel)
            else:
                store(shown.url)

        form = Form(self, _("Recipient"), _("Save"))
        form.buttons.accepted.disconnect()
        form.buttons.accepted.connect(submit)
        name = form.text(_("Name"), shown.name)
        address = ask_address(form) if ask_address else None
        settings = self._session.live.settings
        level = form.pick(
            _("From level"), [(settings.name_of(level), level) for level in Level], shown.least_level
        )
        forecasts = form.add(_("Forecasts"), QCheckBox(checked=shown.wants_forecasts))
        silence = form.add(_("Data stops"), QCheckBox(checked=shown.wants_silence))
        form.present(520)

    @staticmethod
    def _ask_mail(form: Form) -> Address:
        to = form.text(_("Send to"))
        server = form.text(_("Mail server"))
        server.setPlaceholderText("smtp.example.com:465")
        security = form.pick(
            _("Security"), [("SSL", "ssl"), ("STARTTLS", "starttls"), (_("None"), "insecure")], "ssl"
        )
        sender = form.text(_("Sender's address"))
        user = form.text(_("Login, if it differs"))
        password = form.add(_("Password"), QLineEdit(echoMode=QLineEdit.EchoMode.Password))

        def read() -> Callable[[], str]:
            login = user.text().strip() or sender.text().strip()
            given = (
                server.text().strip(),
                security.value,
                login,
                password.text(),
                sender.text().strip(),
                to.text(),
            )
            return lambda: mail_url(*given)

        return read

    @staticmethod
    def _ask_chat(form: Form) -> Address:
        pasted = form.text(_("Robot's address"))
        pasted.setPlaceholderText(_("The webhook that WeCom, DingTalk or Teams gives"))
        secret = form.add(_("DingTalk's signing secret"), QLineEdit(echoMode=QLineEdit.EchoMode.Password))

        def read() -> Callable[[], str]:
            given = pasted.text(), secret.text()
            return lambda: webhook_url(*given)

        return read
