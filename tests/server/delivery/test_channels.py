"""Notices' URLs. Only loopback receivers are ever sent anything."""

import logging

import pytest

from mixatlas.errors import MixatlasError
from mixatlas_server.remote import open_url
from tests.live.receiver import mail_receiver, webhook_receiver

SLACK = "T0HUNTER2/B0HUNTER2/hunter2hunter2hunter2abc"
TEAMS = "workflows/hunter2/triggers/manual/paths/invoke?api-version=2016-06-01&sig=hunter2"


@pytest.mark.parametrize(
    ("url", "address"),
    [
        (f"https://hooks.slack.com/services/{SLACK}", "Slack"),
        (f"slack://{SLACK}/#sales", "Slack"),
        (f"https://a.logic.azure.com:443/{TEAMS}", "Teams at a.logic.azure.com:443"),
        ("mailtos://me:hunter2@example.org?smtp=mx.example.org", "Mail through mx.example.org"),
        ("https://example.org/hunter2?token=hunter2", "Webhook at example.org"),
    ],
)
def test_an_address_is_shown_without_its_secret(url, address):
    channel = open_url(url)
    assert (channel.kind, channel.address) == ("notice", address)


@pytest.mark.parametrize(
    "url",
    [
        "dbus://",
        "syslog://hunter2",
        "file:///tmp/hunter2",
        f"slack://{SLACK}?template=/tmp/hunter2",
        f"https://a.logic.azure.com/{TEAMS}&Template=/tmp/hunter2",
        "mailto://me:hunter2@example.org?pgppub=/tmp/key",
        "mailto://me:hunter2@example.org?to=nobody",
        "slack://hunter2",
        "https://",
        "http://[hunter2",
    ],
)
def test_a_url_that_is_broken_or_acts_on_this_machine_is_refused(url, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(MixatlasError) as refusal:
        open_url(url)
    assert "hunter2" not in str(refusal.value).lower() + caplog.text.lower()


def test_a_webhook_gets_json_and_its_refusal_is_explained():
    with webhook_receiver() as receiver:
        channel = open_url(f"http://{receiver.host}/hooks/hunter2?token=a%2Bb&method=x")
        channel.send("“Shop”\nfailed", "<b>plan</b> is gone", warning=True)
        (notice,) = receiver.received
        assert notice["path"] == "/hooks/hunter2?token=a%2Bb&method=x"
        assert (notice["title"], notice["message"]) == ("“Shop” failed", "<b>plan</b> is gone")
        for receiver.status in (403, 307):
            with pytest.raises(MixatlasError, match=f"with status {receiver.status}") as refusal:
                channel.test()
            assert "hunter2" not in str(refusal.value)


def test_a_name_is_no_link_in_a_chat(monkeypatch):
    channel, sent = open_url("workflows://127.0.0.1:1/abc/def"), []
    monkeypatch.setattr(channel.service, "send", lambda **parts: sent.append(parts) or True)
    channel.send("[Shop](elsewhere) failed", "Why")
    assert "Shop" in sent[0]["body"]
    assert "[Shop](" not in sent[0]["title"] + sent[0]["body"]


def test_mail_keeps_users_text_as_text():
    with mail_receiver() as receiver:
        channel = open_url(f"mailto://{receiver.host}?from=maps@example.org&to=ana@example.org")
        channel.send("Zürich\r\nBcc: eve@example.org", "<b>plan</b> is gone")
        (mail,) = receiver.received
    assert (mail["To"], mail["Bcc"]) == ("ana@example.org", None)
    assert mail["Subject"] == "Zürich Bcc: eve@example.org"
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().strip() == "<b>plan</b> is gone"
