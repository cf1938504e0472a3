import pytest


@pytest.mark.parametrize(
    ("intent", "dependency", "warning"),
    [
        ("Add retry to connect", "client.py", "changelog"),
        ("Fixed the timeout", "client.py", "changelog"),
        ("Needs a drain", "clinet.py:connect", "no such file"),
        ("Needs a drain", "client.py:conect", "Client.connect"),
        ("Adds one to the count", "client.py:Client::connect:it drains", None),
        ("Remove the socket before closing, since close() blocks", "client.py:connect", None),
    ],
)
def test_the_author_is_warned_and_the_annotation_still_written(broker, intent, dependency, warning):
    result = broker.json(
        "annotate", "supervisor.py", "--intent", intent, "--depends-on", dependency
    )
    assert broker.region(result["id"])["intent"] == intent
    assert [warning in it for it in result.get("warnings", [])] == ([True] if warning else [])
