import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from chronicle_lsp.actions.listing import Search, search
from chronicle_lsp.actions.project import Project
from tests.support.samples import v3_note, wisdom


def found(repo, *words):
    return [region["id"] for region in repo.json("search", *words)["regions"]]


@pytest.mark.parametrize(
    ("written", "queries"),
    [
        ("Caps maxRetries", ["max retries", "max_retries", "MAXRETRIES", "retry", "maxRetries()"]),
        ("Caps MAX_RETRIES", ["maxRetries", "max-retries"]),
        ("Uses HTTPServer", ["http server", "HttpServer"]),
        ("Backs off exponentially", ["expon", "why do we back off?", "exponentially zebra"]),
        ("Évite le café", ["evite", "cafe\u0301"]),
        ("接続の前にキューを空にする", ["キュー", "接続"]),
        ("Never pass --hard", ["--hard", "-hard"]),
    ],
)
def test_spellings_that_find_it(broker, written, queries):
    annotation = broker.annotate("client.py", "publish", intent=written)
    assert {query: found(broker, query) for query in queries} == {
        it: [annotation] for it in queries
    }


def test_filler_words_alone_match_nothing(broker):
    assert found(broker, "what is the zebra") == []


def test_corrections_are_searched_as_soon_as_they_are_made(broker):
    assert found(broker, "buffering") == []
    broker.cli("flag", "--id", broker.connect, "--reason", "It buffers since 2.3")
    assert found(broker, "buffering") == [broker.connect]


def test_commit_summaries_and_remarks_are_searched(repo):
    commit = repo.commit({"a.py": "x = 1\n"})
    repo.add_note(v3_note(wisdom("Jitter did not help"), summary="Use patient backoff"))
    for word in ("backoff", "jitter"):
        assert [it["commit"] for it in repo.json("search", word)["commits"]] == [commit]


def test_ranking(broker):
    def write(intent, **options):
        return broker.annotate("client.py", "publish", intent=intent, **options)

    person = write("Heartbeat keeps the link alive")
    agent = write("Heartbeat keeps the line alive", env={"CHRONICLE_SESSION": "agent"})
    write("Something else")
    broker.cli("flag", "--id", broker.connect, "--reason", "Perhaps the heartbeat matters too")
    ranked = found(broker, "heartbeat")
    assert ranked[0] == person and set(ranked[1:]) == {agent, broker.connect}
    assert found(broker, "heartbeat", "link") == [person]
    assert found(broker, "heartbeat", "--limit", "1") == [person]


def test_a_retracted_match_does_not_hide_partial_ones(broker):
    both = broker.annotate("client.py", "publish", intent="Heartbeat and drain")
    broker.cli("retract", both, "--reason", "Wrong")
    assert broker.connect in found(broker, "heartbeat drain")
    assert both not in found(broker, "heartbeat drain")


def test_any_text_is_a_query(broker):
    project = Project.open(broker.path)

    @settings(max_examples=60)
    @given(st.text(st.characters(exclude_categories=())) | st.text('"*():^-+{} ANDORNEAR'))
    @example('claim: "NEAR(a b) AND NOT')
    @example("\0\ud800")
    @example("word " * 50_000)
    def check(noise):
        search(project, Search(noise))
        assert broker.connect in [it.id for it in search(project, Search(f"opens {noise}")).regions]

    check()


def test_a_question_also_finds_what_has_only_some_of_its_words(broker):
    assert found(broker, "drop messages") == [broker.connect]
    assert found(broker, "Why are messages dropped?") == [broker.connect, broker.reconnect]
