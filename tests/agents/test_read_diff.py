import pytest

from tests.support.samples import CLIENT


@pytest.fixture
def code(broker):
    broker.publish = broker.annotate("client.py", "publish")
    return broker


def found(repo, *arguments):
    return {it["id"]: it["relation"] for it in repo.read(*arguments or ["--diff"])}


def test_a_clean_tree_touches_nothing(code):
    (code.path / "client.py").touch()
    assert found(code) == {}
    assert code.cli("read", "--diff", "--format", "text") == "No annotations on the changed code.\n"


def test_an_edit_gives_its_annotations_and_their_dependents(code):
    code.replace("client.py", "timeout=30", "timeout=60")
    assert found(code) == {code.connect: "touched", code.reconnect: "dependent"}
    assert "depends on what changed in client.py" in code.cli("read", "--diff", "--format", "text")
    code.git("add", "--all")
    assert found(code) == {code.connect: "touched", code.reconnect: "dependent"}


def test_an_edit_elsewhere_in_the_file_leaves_them_out(code):
    code.replace("client.py", "queue.size()", "queue.length()")
    code.replace("client.py", "import socket", "import os\nimport socket")
    assert found(code) == {code.publish: "touched"}


@pytest.mark.parametrize("line", [6, 8])
def test_deleting_a_line_touches_the_code_around_it(code, line):
    code.replace("client.py", CLIENT.splitlines(keepends=True)[line - 1], "")
    assert found(code) == {code.connect: "touched", code.reconnect: "dependent"}


def test_deleted_code_is_reported_though_read_no_longer_shows_it(code):
    code.write({"client.py": None})
    deleted = {code.connect: "deleted", code.publish: "deleted"}
    assert found(code) == deleted | {code.reconnect: "dependent"}
    assert code.read("--diff", "--compact")[0]["was_in"] == "client.py"


def test_a_dependent_needs_no_annotation_on_what_it_depends_on(code):
    code.cli("retract", code.connect, "--reason", "Obvious")
    code.replace("client.py", "timeout=30", "timeout=60")
    assert found(code) == {code.reconnect: "dependent"}


def test_a_dependency_follows_a_renamed_file_and_symbol(code):
    code.git("mv", "client.py", "mqtt.py")
    code.commit()
    code.replace("mqtt.py", "def connect", "def open")
    code.commit()
    code.replace("mqtt.py", "timeout=30", "timeout=60")
    assert found(code) == {code.connect: "touched", code.reconnect: "dependent"}


def test_related_annotations_and_whole_file_dependencies_count(code):
    related = code.annotate("supervisor.py", "--lines", "2", "--related", code.publish)
    on_file = code.annotate("supervisor.py", "--lines", "4", "--depends-on", "client.py")
    code.replace("client.py", "queue.size()", "queue.length()")
    assert found(code) == {code.publish: "touched", related: "dependent", on_file: "dependent"}


def test_new_files_are_part_of_the_change(code):
    code.write({"pool.py": "def lend():\n    return free.pop()\n", "logo.png": b"\x89PNG\0"})
    assert found(code) == {}
    pending = code.annotate("pool.py", "lend")
    assert found(code) == {pending: "touched"}


def test_it_works_before_the_first_commit(repo):
    repo.write({"client.py": CLIENT})
    repo.git("add", "--all")
    pending = repo.annotate("client.py", "connect")
    assert found(repo) == {pending: "touched"}


def test_a_branch_is_compared_with_where_it_left_its_base(code):
    code.git("switch", "--create", "topic")
    code.commit({"client.py": CLIENT.replace("queue.size()", "queue.length()")})
    code.git("switch", "main")
    code.commit({"client.py": CLIENT.replace("timeout=30", "timeout=60")})
    assert found(code, "--diff", "main...topic") == {code.publish: "touched"}
    code.git("switch", "topic")
    assert found(code) == {}
    assert found(code, "--diff", "main") == {code.publish: "touched"}


def test_paths_narrow_the_change(code):
    code.replace("client.py", "queue.size()", "queue.length()")
    code.replace("supervisor.py", "close()", "shutdown()")
    assert found(code, "supervisor.py", "--diff") == {code.reconnect: "touched"}


def test_a_change_to_many_files(code):
    code.write({f"new/{n}.py": f"x = {n}\n" for n in range(30)})
    code.replace("client.py", "queue.size()", "queue.length()")
    assert found(code) == {code.publish: "touched"}


def test_a_path_after_diff_is_refused_with_the_way_to_write_it(code):
    assert "Put paths before --diff" in code.refused("read", "--diff", "client.py")
    assert "not a commit" in code.refused("read", "--diff", "nonsense")
