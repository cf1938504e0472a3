"""The optional model judge, against a mock on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.claims.shop import actions, push_down, statuses

DOC = "# Cart\n\n- Coupons come last [app/cart.py:13-13].\n- Nothing else.\n"


def opinion(verdict, confidence="high", rewritten=""):
    reply = {"reason": "I looked", "verdict": verdict, "confidence": confidence}
    return {"content": json.dumps(reply | {"rewritten_claim": rewritten})}


class Endpoint(BaseHTTPRequestHandler):
    """The server's `answer` gives a message, an HTTP status, a raw body, or None to hang."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = json.loads(request["messages"][-1]["content"])
        asked |= {"model": request["model"], "key": self.headers["Authorization"]}
        self.server.asked.append(asked)
        answer = self.server.answer(asked)
        if answer is None:
            self.server.finished.wait()
            return
        body = answer if isinstance(answer, str) else "{}"
        if isinstance(answer, dict):
            choice = {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant"} | answer,
            }
            body = json.dumps({"choices": [choice]})
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model(shop, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    server.asked, server.finished = [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    shop.git("config", "chronicle.judge.url", server.url)
    shop.git("config", "chronicle.judge.model", "small")
    shop.write({"doc.md": DOC})
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


def test_answers_are_cached_by_content(shop, model):
    model.answer = lambda _: opinion("supports")
    env = {"OPENAI_API_KEY": "only-for-openai"}
    assert statuses(shop, env=env) == statuses(shop) == ["ok"]
    assert [(it["claim"], it["key"]) for it in model.asked] == [
        ("Coupons come last", "Bearer none")
    ]
    shop.replace("app/cart.py", "amount -=", "amount +=")
    assert (statuses(shop), len(model.asked)) == (["ok"], 2)


def test_it_is_not_asked_what_history_knows(shop, model):
    shop.commit()
    push_down(shop)
    assert (statuses(shop, "--correct"), model.asked) == (["ok"], [])


@pytest.mark.parametrize(
    "answer",
    [400, 500, None, "not JSON", "{}", "[]", '{"choices": []}', {"content": "Yes!"},
     {"content": None, "refusal": "No"}, opinion("certainly")],
)  # fmt: skip
def test_a_fault_is_unverified_and_is_not_cached(shop, model, answer):
    shop.replace("doc.md", "Coupons", "`discount_for` and coupons")
    model.answer = lambda _: answer
    timeout = {"CHRONICLE_JUDGE_TIMEOUT": "0.2"} if answer is None else {}
    report = shop.json("check", "--correct", env=timeout)
    assert [it["status"] for it in report["findings"]] == ["unverified"]
    assert "The model small" in report["warnings"][0]
    model.answer = lambda _: opinion("supports")
    assert statuses(shop) == ["ok"]


def test_doubt_widens_the_range(shop, model):
    model.answer = lambda asked: opinion("supports" if "def total" in asked["code"] else "unsure")
    assert actions(shop.json("check", "--correct")) == ["expanded_range"]
    assert shop.text("doc.md") == DOC.replace("13-13", "11-15")


def test_doubt_then_goes_to_the_stronger_model_and_then_to_a_person(shop, model):
    model.answer = lambda asked: opinion("supports", "high" if asked["model"] == "big" else "low")
    report = shop.json("check", "--correct")
    assert (report["findings"][0]["status"], actions(report)) == ("low_confidence", ["no_change"])
    shop.git("config", "chronicle.judge.strongerModel", "big")
    assert (statuses(shop, "--correct"), shop.text("doc.md")) == (["ok"], DOC)


def test_code_that_supports_the_claim_is_found(shop, model):
    shop.write({"doc.md": "The fee depends on weight [app/cart.py:6-8].\n"})
    model.answer = lambda asked: opinion("supports" if "fee" in asked["code"] else "contradicts")
    shop.cli("check", "--correct", "--strict")
    assert "[app/shipping.py:1-3]" in shop.text("doc.md")


def test_an_inference_loses_its_citation(shop, model):
    model.answer = lambda _: opinion("inference")
    assert actions(shop.json("check", "--correct")) == ["removed_citation"]
    assert shop.text("doc.md") == DOC.replace(" [app/cart.py:13-13]", "")


@pytest.mark.parametrize(
    ("words", "is_applied"),
    [("Coupons come before tax", True), ("Fine\n\n# Owned", False), ("[Click](http://x)", False),
     ("See app/cart.py:1", False), ("Fine <!--", False), ("Fine `", False), ("So " * 99, False)],
)  # fmt: skip
def test_a_rewording_can_change_only_the_claim(shop, model, words, is_applied):
    model.answer = lambda asked: opinion(
        "contradicts" if asked["claim"] == "Coupons come last" else "supports", rewritten=words
    )
    shop.cli("check", "--correct")
    assert shop.text("doc.md") == (DOC.replace("Coupons come last", words) if is_applied else DOC)


def test_it_judges_an_annotation_whose_code_changed(shop, model):
    shop.annotate("app/cart.py", "total", intent="Adds tax")
    shop.replace("app/cart.py", "1 + TAX", "1 - TAX")
    model.answer = lambda _: opinion("contradicts")
    assert statuses(shop, "app") == ["not_supporting"]


def test_no_tracked_file_can_turn_it_on(shop, model):
    shop.git("config", "--remove-section", "chronicle.judge")
    shop.git("config", "include.path", "../team.gitconfig")
    settings = f'model = "small"\nurl = "{model.url}"\n'
    shop.write({".chronicle.toml": f"[judge]\n{settings}"})
    shop.write({"team.gitconfig": f'[chronicle "judge"]\n{settings}'})
    shop.git("add", ".chronicle.toml", "team.gitconfig")
    assert shop.git("config", "chronicle.judge.model") == "small"
    assert (statuses(shop), model.asked) == (["unverified"], [])


@pytest.mark.parametrize(("status", "requests"), [(401, 2), (400, 5)])
def test_an_endpoint_that_keeps_failing_is_left_alone(shop, model, status, requests):
    shop.write({"doc.md": "".join(f"- Point {n} [app/cart.py:{n}].\n" for n in range(1, 6))})
    model.answer = lambda _: status
    assert (statuses(shop), len(model.asked)) == (["unverified"] * 5, requests)


def test_nothing_outside_the_repository_is_sent(shop, model):
    (shop.path.parent / "secret.py").write_text("def coupons():\n    return 'hunter2'\n")
    (shop.path / "link.py").symlink_to(shop.path.parent / "secret.py")
    shop.write({"doc.md": f"{DOC}- Coupons [link.py:1-2].\n- Coupons [../secret.py:1-2].\n"})
    model.answer = lambda _: opinion("contradicts")
    shop.cli("check", "--correct")
    assert model.asked
    assert "hunter2" not in str(model.asked)
