"""Sync from the editor: on request, or by itself once the user has agreed to that."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from chronicle_lsp.lsp.executing import only_argument, with_plain_errors
from chronicle_lsp.lsp.session import OpenHome, Session
from chronicle_lsp.model.values import Json

AUTO_SYNC = "chronicle.autosync"
EVERY_SECONDS = 300
AFTER_A_CHANGE_SECONDS = 3

# The harmless answer is first, where a stray keystroke would land.
_ANSWERS = {"No": "off", "Fetch only": "pull", "Fetch and send": "both"}


@dataclass
class _Schedule:
    due: float = 0.0
    seen: object = None
    """The notes and HEAD when they were last looked at."""
    running: asyncio.Lock = field(default_factory=asyncio.Lock)


class Syncer:
    def __init__(self, server: LanguageServer, session: Session) -> None:
        self._session = session
        self._schedules: dict[OpenHome, _Schedule] = {}
        session.on_home_view.append(self._home_changed)
        session.on_poll.append(self._sync_what_is_due)

        @server.command("chronicle.sync")
        @with_plain_errors
        async def sync(*arguments: Any) -> Json:
            home = await session.require_home(only_argument(arguments).get("uri"))
            return await self._sync(home, "both")

        @server.feature("chronicle/status")
        @with_plain_errors
        async def status(_: Json) -> Json:
            homes = await session.workspace_homes()
            return _added_up([await session.perform(home, "queries.status") for home in homes])

    async def _sync(self, home: OpenHome, direction: str) -> Json:
        async with self._schedules.setdefault(home, _Schedule()).running:
            synced: Json = await self._session.perform(
                home, "queries.exchange", direction, slow=True
            )
        await self._session.refresh(home)
        return synced

    def _home_changed(self, home: OpenHome) -> None:
        if not home.view:
            return
        schedule = self._schedules.setdefault(home, _Schedule())
        if schedule.seen is None and AUTO_SYNC not in home.view.config:
            self._session.spawn(self._offer(home))
        if schedule.seen != home.view.notes_tip and _direction(home) == "both":
            schedule.due = min(schedule.due, time.monotonic() + AFTER_A_CHANGE_SECONDS)
        schedule.seen = home.view.notes_tip

    def _sync_what_is_due(self) -> None:
        for home, schedule in self._schedules.items():
            if (direction := _direction(home)) and time.monotonic() >= schedule.due:
                schedule.due = time.monotonic() + EVERY_SECONDS
                self._session.spawn(self._sync(home, direction))

    async def _offer(self, home: OpenHome) -> None:
        session, client = self._session, self._session.client
        if not (situation := await session.perform(home, "queries.claim_sync_offer")):
            return
        if not client.can("window.show_message"):
            client.say(f"{situation} To keep them in sync: git config chronicle.autoSync both")
            return
        question = types.ShowMessageRequestParams(
            type=types.MessageType.Info,
            message=f"{situation} Keep them in sync automatically?",
            actions=[types.MessageActionItem(title=title) for title in _ANSWERS],
        )
        asked = client.server.window_show_message_request_async(question)
        if (answer := await client.reply_to(asked, seconds=None)) and answer.title in _ANSWERS:
            await session.perform(home, "queries.set_auto_sync", _ANSWERS[answer.title])


def _direction(home: OpenHome) -> str | None:
    chosen = home.view.config.get(AUTO_SYNC, "").lower() if home.view else ""
    return chosen if chosen in ("pull", "both") else None


def _added_up(statuses: list[Json]) -> Json:
    counts = {key: sum(it[key] for it in statuses) for key in ("open_flags", "unsent", "pending")}
    fetched = min(filter(None, (it["last_fetched"] for it in statuses)), default=None)
    never_fetched = any(it["never_fetched"] for it in statuses)
    flags = f"open flag{'s' * (counts['open_flags'] != 1)}"
    nouns = zip(counts.values(), (flags, "unsent", "pending"), strict=True)
    said = [f"{count} {noun}" for count, noun in nouns if count] or ["nothing to review"]
    if never_fetched:
        said.append("notes not fetched")
    elif fetched:
        said.append(f"fetched {fetched[:16].replace('T', ' ')} UTC")
    return counts | {
        "last_fetched": fetched,
        "never_fetched": never_fetched,
        "summary": ", ".join(said),
    }
