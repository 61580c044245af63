"""Addresses, and sending to them. Apprise does the talking; it is slow to load, so it is imported late."""

from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _

Security = Literal["ssl", "starttls", "insecure"]
_DINGTALK_HOST = "oapi.dingtalk.com"
_ANSWER_WAIT_S = 15  # a site's line is slow, and giving up too soon sends the message twice


class Message(NamedTuple):
    title: str
    lines: tuple[str, ...]  # most urgent first


def mail_url(server: str, security: Security, user: str, password: str, sender: str, to: str) -> str:
    """`server` may end in a port. `to` is one address or several."""
    host = server.partition(":")[0]
    if not (host and "@" in to and "@" in (sender or user)):
        raise Refusal(_("Give the mail server, the sender's address and at least one address to send to."))
    login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if password else ""
    options = {"smtp": host, "mode": security, "from": sender or user, "to": to, "format": "text"}
    return checked(
        f"{'mailto' if security == 'insecure' else 'mailtos'}://{login}{server}?{urlencode(options, quote_via=quote)}"
    )


def webhook_url(pasted: str, secret: str = "") -> str:
    """From the address that WeCom, DingTalk or Teams gives for a group's robot, or from an Apprise URL."""
    pasted = pasted.strip()
    try:
        parts = urlsplit(pasted)
    except ValueError:
        return checked(pasted)
    if parts.hostname == _DINGTALK_HOST and (tokens := parse_qs(parts.query).get("access_token")):
        signing = f"{quote(secret.strip(), safe='')}@" if secret.strip() else ""
        return checked(f"dingtalk://{signing}{tokens[0]}")
    return checked(pasted)


def checked(url: str) -> str:
    _service(url)
    return url


def _service(url: str) -> Any:
    import apprise

    # With no address for images, a chat fetches none of Apprise's own from the internet.
    # With no overall timeout it sends from the caller's thread, and not from a pool that would delay the exit.
    asset = apprise.AppriseAsset(
        app_id="Settlement",
        app_desc="Settlement",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        service_timeout=0,
    )
    if (service := apprise.Apprise.instantiate(url, asset=asset)) is None:
        raise Refusal(_("That is not the address of a WeCom, DingTalk or Teams robot, or an Apprise URL."))
    return service


def service_name(url: str) -> str:
    """Which kind of address it is. The address itself is a secret, and is never shown."""
    return str(_service(url).service_name)


def send(url: str, message: Message) -> str:
    """Returns why it failed, or nothing if it was sent."""
    import apprise

    try:
        service = _service(url)
    except Refusal as refusal:
        return str(refusal)
    service.socket_read_timeout = max(service.socket_read_timeout, _ANSWER_WAIT_S)
    title = " ".join(message.title.split())
    body = _fitted(message.lines, service.body_maxlen - len(title.encode()))
    result = apprise.Apprise(service, asset=service.asset).notify(
        body, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT
    )
    if result:
        return ""
    said = dict.fromkeys(entry.message for entry in result.logs() if entry.level in ("WARNING", "ERROR"))
    return " ".join(said) or _("There was no answer.")


def _fitted(lines: tuple[str, ...], room_bytes: int) -> str:
    """A chat takes only a short message, so the least urgent lines give way to a count of them."""
    for count, line in enumerate(lines):
        more = _("… and {count} more. See the project.").format(count=len(lines) - count)
        room_bytes -= len(line.encode()) + 1
        if room_bytes < 2 * len(more.encode()) and count:  # twice, to leave room for a chat's own markup
            return "\n".join([*lines[:count], more])
    return "\n".join(lines)
