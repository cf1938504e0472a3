import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.editor import eventually


async def test_the_sync_command_and_the_status(ann, bob, start_editor):
    ann.git("config", "chronicle.autoSync", "off")
    bob.cli("flag", "--id", bob.annotate("client.py", "connect"), "--reason", "Doubtful")
    bob.cli("sync")
    editor = await start_editor(ann.path)
    editor.open("client.py")
    assert (await editor.request("chronicle/status"))["never_fetched"]
    reply = await editor.execute("chronicle.sync", uri=editor.uri("client.py"))
    assert reply["message"].startswith("Received 1 annotation and 1 correction")
    await editor.expect("client.py", "5 flagged")
    await editor.act("client.py", 5, "Flag", reason="Me too")
    status = await editor.request("chronicle/status")
    assert status["summary"].startswith("2 open flags, 1 unsent, fetched")


async def test_auto_sync_is_offered_once_and_never_assumed(ann, bob, start_editor):
    bob.annotate("client.py", "connect")
    bob.cli("sync")
    first = await start_editor(ann.path)
    (question,) = await eventually(lambda: first.questions)
    assert "have not been fetched" in question
    second = await start_editor(ann.path)
    await eventually(lambda: second.changes_announced)
    await second.request("chronicle/status")
    assert (second.questions, ann.notes_tip) == ([], "")


async def test_once_agreed_it_fetches_and_sends_by_itself(ann, bob, origin, start_editor):
    bob.annotate("client.py", "connect")
    bob.cli("sync")
    editor = await start_editor(ann.path)
    editor.answer = "Fetch and send"
    editor.open("client.py")
    await eventually(lambda: ann.notes_tip)
    await editor.execute(
        "chronicle.flag", uri=editor.uri("client.py"), id=bob.listed()[0]["id"], reason="Doubtful"
    )
    await eventually(lambda: "corrections" in origin.note()["regions"][0])


class WantsPassword(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *_):
        pass


async def test_the_server_never_waits_for_a_password(ann, start_editor, tmp_path):
    ann.write({"../askpass": f"#!/bin/sh\ntouch {tmp_path}/asked\n"})
    (tmp_path / "askpass").chmod(0o755)
    ann.git("config", "core.askPass", str(tmp_path / "askpass"))
    with HTTPServer(("127.0.0.1", 0), WantsPassword) as forge:
        threading.Thread(target=forge.serve_forever, daemon=True).start()
        ann.git("remote", "set-url", "origin", f"http://127.0.0.1:{forge.server_port}/repo")
        editor = await start_editor(ann.path)
        with pytest.raises(Exception, match="If it needs a password"):
            await editor.execute("chronicle.sync", uri=editor.uri("client.py"))
        forge.shutdown()
    assert not (tmp_path / "asked").exists()
