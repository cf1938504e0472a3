"""Turning the model judge on. Only the user's own git config or environment can."""

import os

from chronicle_lsp.actions.settings import Settings
from chronicle_lsp.claims.opinions import Panel
from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.git.inventory import own_config
from chronicle_lsp.git.repository import Repository

TIMEOUT_SECONDS = 60


def configured_panel(repository: Repository) -> Panel | None:
    settings = Settings(own_config(repository))

    def setting(key: str, variable: str) -> str:
        from_config = settings.text(f"chronicle.judge.{key}")
        return os.environ.get(f"CHRONICLE_JUDGE_{variable}", from_config).strip()

    if not (model := setting("model", "MODEL")):
        return None
    url, timeout = setting("url", "URL"), setting("timeout", "TIMEOUT") or str(TIMEOUT_SECONDS)
    if url and not url.startswith(("http://", "https://")):
        raise ChronicleError(f"The judge's url is '{url}'. Start it with http:// or https://.")
    if not timeout.replace(".", "", 1).isdecimal() or not float(timeout):
        raise ChronicleError(f"The judge's timeout is '{timeout}'. Set it to a number of seconds.")
    # OpenAI's key is never sent to another endpoint.
    key = os.environ.get("CHRONICLE_JUDGE_API_KEY") or (
        "none" if url else os.environ.get("OPENAI_API_KEY")
    )
    if not key:
        raise ChronicleError(
            "The model judge needs an endpoint. Set chronicle.judge.url, or OPENAI_API_KEY."
        )
    from chronicle_lsp.claims.model_judge import Endpoint, ModelJudge  # Late: openai is an extra.

    endpoint = Endpoint(url or None, key, float(timeout))
    models = filter(None, (model, setting("strongerModel", "STRONGER_MODEL")))
    return Panel([ModelJudge(repository, endpoint, name) for name in models])
