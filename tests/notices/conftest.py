from tests.notices.servers import chat, mailbox, on_this_computer_only  # noqa: F401
