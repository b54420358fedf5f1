"""Sending a digest by SMTP."""

import os
import re
import smtplib
import ssl
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from urllib.parse import unquote, urlsplit

from citeworthy.connectors.http.failures import plain_cause
from citeworthy.connectors.http.tokens import load_token
from citeworthy.formats.exports.citations import Listing, one_line
from citeworthy.formats.exports.markup import html, plain_text
from citeworthy.model.errors import InputError, NetworkError, UnreachedError

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ADDRESS = re.compile(r"(?!.*=\?)[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*", re.ASCII)
_TIMEOUT = 30
_REFUSALS = (smtplib.SMTPResponseException, smtplib.SMTPRecipientsRefused)


class Mailbox:
    """One recipient, and the server to send through. Raises InputError for a bad setting."""

    def __init__(self, to: str, server: str, sender: str) -> None:
        self._to = _checked(to)
        server = server or os.environ.get("CITEWORTHY_SMTP", "")
        if not server:
            raise InputError(
                "no mail server is set: put one such as smtp://user@mail.example.org:587 "
                "in the environment variable CITEWORTHY_SMTP",
                hint="or give it with --smtp",
            )
        try:
            parts = urlsplit(server if "://" in server else f"smtp://{server}")
            self._scheme, self._host = parts.scheme, parts.hostname or ""
            self._port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            self._host = ""
        if not self._host or self._scheme not in _PORTS:
            raise InputError("write the mail server like smtp://user@host:587 or smtps://user@host")
        if parts.password is not None:
            raise InputError(
                "put the mail password in CITEWORTHY_SMTP_PASSWORD, not in the address"
            )
        self._user = unquote(parts.username or "")
        if self._user and self._scheme == "smtp+plain":
            raise InputError("smtp+plain is not encrypted, so it takes no user or password")
        sender = sender or os.environ.get("CITEWORTHY_SMTP_FROM", "")
        self._sender = _checked(sender or (self._user if "@" in self._user else self._to))

    def fits(self, listing: Listing) -> bool:
        """One mail holds any digest."""
        return True

    def session(self) -> AbstractContextManager[Callable[[Listing], None]]:
        """A function that sends one mail, and raises NetworkError unless the server took it."""
        return nullcontext(self._deliver)

    def _deliver(self, listing: Listing) -> None:
        message, is_sending = self._message(listing), False
        try:
            with closing(self._connect()) as server:
                self._open(server)
                is_sending = True
                server.send_message(message, self._sender, [self._to])
                # The mail has been taken, so a rough goodbye must not cause a second one.
                with suppress(OSError):
                    server.quit()
        except (OSError, UnicodeError) as error:
            was_refused = isinstance(error, _REFUSALS)
            kind = NetworkError if is_sending and not was_refused else UnreachedError
            raise kind(f"cannot send mail through {self._host}: {_cause(error)}") from None

    def _message(self, listing: Listing) -> EmailMessage:
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        # A mail reader would decode "=?...?=" in a header into any characters at all.
        message["Subject"] = one_line(listing.title).replace("=?", "= ?")
        message["From"] = f"Citeworthy <{self._sender}>"
        message["To"] = self._to
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = f"<{listing.key}@{self._sender.partition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(plain_text(listing))
        message.add_alternative(html(listing), subtype="html")
        return message

    def _connect(self) -> smtplib.SMTP:
        if self._scheme == "smtps" or self._port == _PORTS["smtps"]:
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(self._host, self._port, timeout=_TIMEOUT, context=context)
        return smtplib.SMTP(self._host, self._port, timeout=_TIMEOUT)

    def _open(self, server: smtplib.SMTP) -> None:
        server.ehlo_or_helo_if_needed()
        if self._scheme == "smtp" and not isinstance(server, smtplib.SMTP_SSL):
            context = ssl.create_default_context()
            if self._host not in _THIS_MACHINE:
                server.starttls(context=context)
            elif server.has_extn("starttls"):
                # Nothing leaves the machine, and a local bridge signs its own certificate.
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                server.starttls(context=context)
        if self._user:
            if not (password := load_token("CITEWORTHY_SMTP_PASSWORD")):
                raise InputError("the mail server's password is not in CITEWORTHY_SMTP_PASSWORD")
            server.login(self._user, password)


def _checked(address: str) -> str:
    if not _ADDRESS.fullmatch(address := address.strip()):
        raise InputError(f"{address!r} is not one mail address, nor an http(s) address")
    return address


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "the host, user and password must be in ASCII"
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        said = error.smtp_error
        text = said.decode(errors="replace") if isinstance(said, bytes) else said
        return one_line(f"{error.smtp_code} {text}")
    return plain_cause(error)
