"""The server in surroundings that could stop it."""

from tests.support.editor import eventually


async def test_a_repositorys_own_modules_are_never_run(broker, start_editor):
    names = ("random", "signal", "socket", "struct", "threading")
    broker.write({f"{name}.py": "open('ran', 'w')" for name in names})
    editor = await start_editor(broker.path)
    editor.open("client.py")
    assert "Opens the broker connection" in await editor.hover("client.py", 5)
    assert not (broker.path / "ran").exists()


async def test_a_git_hook_still_imports_the_files_beside_it(ann, start_editor):
    hook = "#!/usr/bin/env python3\nimport beside\n"
    ann.write({".git/hooks/pre-push": hook, ".git/hooks/beside.py": ""})
    (ann.path / ".git/hooks/pre-push").chmod(0o755)
    ann.annotate("client.py")
    editor = await start_editor(ann.path)
    synced = await editor.execute("chronicle.sync", uri=editor.uri("client.py"))
    assert synced["sent"]["annotations"] == 1


async def test_it_recovers_when_a_wrong_setting_is_put_right(broker, start_editor):
    broker.cli("flag", broker.connect, "--reason", "Stale")
    broker.git("config", "chronicle.corrections.confidenceFloor", "low")
    editor = await start_editor(broker.path)
    editor.open("client.py")
    await eventually(lambda: editor.messages and editor.changes_announced)
    broker.git("config", "--unset", "chronicle.corrections.confidenceFloor")
    await editor.expect("client.py", "5 flagged")
