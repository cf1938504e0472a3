"""Settings, which live in git config."""

import os
from collections.abc import Mapping, Sequence

from chronicle_lsp.errors import ChronicleError
from chronicle_lsp.model.correction import Actor
from chronicle_lsp.model.region import Scoring

SESSION_VARIABLE = "CHRONICLE_SESSION"


class Settings:
    def __init__(self, config: Mapping[str, Sequence[str]]) -> None:
        self.config = config

    def text(self, key: str) -> str:
        section, _, name = key.rpartition(".")
        return self.config.get(f"{section}.{name.lower()}", [""])[-1].strip()

    def fraction(self, key: str, default: float) -> float:
        typed = self.text(key)
        try:
            if 0 <= (value := float(typed or default)) <= 1:
                return value
        except ValueError:
            pass
        raise ChronicleError(f"git config {key} is '{typed}'. Set it to a number from 0 to 1.")

    @property
    def scoring(self) -> Scoring:
        default = Scoring()
        return Scoring(
            self.fraction("chronicle.corrections.confidencePenalty", default.penalty),
            self.fraction("chronicle.corrections.confidenceFloor", default.floor),
        )

    @property
    def git_identity(self) -> str:
        name = self.text("user.name") or os.environ.get("GIT_AUTHOR_NAME", "")
        email = self.text("user.email") or os.environ.get("GIT_AUTHOR_EMAIL", "")
        return f"{name} <{email}>" if name and email else name or email or "unknown"

    def actor(self, through_agent_interface: bool) -> Actor:
        session = os.environ.get(SESSION_VARIABLE, "").strip()
        return Actor(session or self.git_identity, bool(session) or through_agent_interface)
