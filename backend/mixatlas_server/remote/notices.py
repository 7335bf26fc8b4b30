"""Where notices go: mail, Slack, Teams or a webhook, through Apprise.

Apprise has further schemes, some of which act on the machine that it runs on, and options that
read its files. Neither is allowed.
"""

import logging
import re
from pkgutil import resolve_name
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from mixatlas._core.wording import listing
from mixatlas.errors import MixatlasError
from mixatlas_server.remote.base import Remote, RemoteError

SEND_SECONDS = 20

_MAIL, _SLACK = "email:NotifyEmail", "slack:NotifySlack"
_TEAMS, _JSON = "workflows:NotifyWorkflows", "custom_json:NotifyJSON"
_FORM = "custom_form:NotifyForm"
_PLUGINS = {
    **dict.fromkeys(("mailto", "mailtos"), _MAIL),
    "slack": _SLACK,
    **dict.fromkeys(("workflow", "workflows"), _TEAMS),
    **dict.fromkeys(("json", "jsons", "http", "https"), _JSON),
    **dict.fromkeys(("form", "forms"), _FORM),
}
SCHEMES = frozenset(_PLUGINS)
_LOCAL_OPTION = re.compile(r"template|pgp\w*|wkd|store")
_REFUSAL = re.compile(r"Failed to send [^:]*: (.*?)[., ]*error=(\d{3})\.")

# Apprise's log may quote a secret URL, so it is kept out of ours. Each notice collects its own
# messages and cleans them.
logging.getLogger("apprise").propagate = False


class Channel(Remote):
    kind = "notice"

    def __init__(self, url: str) -> None:
        import apprise  # Slow to import, and most processes send nothing.

        url = url.strip()
        self.secrets = [unquote(piece) for piece in re.findall(r"[^:/@?&=#]{6,}", url)]
        # Switch off Apprise's logos and redirects, which would both reach other hosts.
        self._asset = apprise.AppriseAsset(
            app_id="Mixatlas", image_url_mask=None, image_url_logo=None, http_redirects=False
        )
        try:
            name, parts = _parse(url)
            if local := sorted(filter(_LOCAL_OPTION.fullmatch, parts["qsd"])):
                raise MixatlasError(
                    f"The URL may not have {listing(local)}, which would use this machine’s files."
                )
            self.service = _plugin(name)(**parts | {"asset": self._asset})
            self.address = _address(name, self.service)
            self._is_chat = name in (_SLACK, _TEAMS)
        except MixatlasError:
            raise
        except Exception:
            raise MixatlasError(
                "The URL must be a Slack or Teams webhook’s, or look like "
                "mailtos://user:password@host?to=name@example.org or https://host/path."
            ) from None
        self.secrets = [each for each in self.secrets if each not in self.address]
        self.secrets.append(unquote(self.service.password or ""))

    def test(self) -> str:
        self.send("A test from Mixatlas", "Notices about schedules can be sent here.")
        return "A test was sent."

    def send(self, title: str, body: str, *, warning: bool = False) -> None:
        import apprise

        sender = apprise.Apprise(self.service, asset=self._asset)
        kind = "warning" if warning else "info"
        title = " ".join(title.split())
        if self._is_chat:  # Apprise escapes markup in a body, but not in a title.
            title, body = "Mixatlas", f"{title}\n\n{body}"
        with (
            self.explaining(),
            sender.notify(body, title, kind, "text", timeout=SEND_SECONDS) as sent,
        ):
            if not sent:
                causes = dict.fromkeys(_reworded(entry.message) for entry in sent.logs())
                cause = self._without_secrets(" ".join(causes)) or "It did not answer."
                raise RemoteError(f"{self.address}: {cause}")


def _reworded(message: str) -> str:
    """Turn Apprise's "Failed to send ...: Page not found., error=404." into a sentence."""
    if not (refusal := _REFUSAL.fullmatch(message)):
        return message
    reason, status = refusal.groups()
    return f"It answered with status {status}{f' ({reason})' if reason else ''}."


def _plugin(name: str) -> Any:
    return resolve_name(f"apprise.plugins.{name}")


def _parse(url: str) -> tuple[str, dict[str, Any]]:
    """Return the plugin for a URL, and its arguments. An unknown web address is a JSON webhook."""
    scheme = url.partition("://")[0].lower()
    if scheme in ("http", "https"):
        for name in (_SLACK, _TEAMS):
            if parts := _plugin(name).parse_native_url(url):
                return name, parts
        web = urlsplit(url)
        # Apprise takes a URL's options for its own, except those that begin with a minus.
        query = urlencode([(f"-{name}", value) for name, value in parse_qsl(web.query, True)])
        url = web._replace(scheme=scheme.replace("http", "json"), query=query).geturl()
    return _PLUGINS[scheme], _plugin(_PLUGINS[scheme]).parse_url(url.replace("/#", "/%23"))


def _address(name: str, service: Any) -> str:
    """Name no more than the host. In Slack's URLs even that is part of the secret."""
    if name == _SLACK:
        return "Slack"
    if name == _MAIL:
        if not service.targets:
            raise MixatlasError("The URL names nobody to mail. End it with ?to=name@example.org.")
        return f"Mail through {service.smtp_host}"
    port = f":{service.port}" if service.port else ""
    return f"{'Teams' if name == _TEAMS else 'Webhook'} at {service.host}{port}"
