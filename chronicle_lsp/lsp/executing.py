"""Running the editor commands, and the drafts that they open."""

from collections import deque
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from chronicle_lsp.errors import ChronicleError, describe
from chronicle_lsp.lsp.drafts import Draft, drafts_in
from chronicle_lsp.lsp.hover import hover_text
from chronicle_lsp.lsp.markup import PlainText
from chronicle_lsp.lsp.session import OpenHome, Session
from chronicle_lsp.model.display import headline, one_line
from chronicle_lsp.model.values import Json

WRITING_COMMANDS = ("annotate", "flag", "correct", "rethink", "confirm", "retract")

_Reply = TypeVar("_Reply")


def with_plain_errors(
    handler: Callable[..., Awaitable[_Reply]],
) -> Callable[..., Awaitable[_Reply]]:
    """Any failure becomes a reply with our message, in place of pygls's traceback."""

    @wraps(handler)
    async def guarded(*arguments: Any) -> _Reply:
        try:
            return await handler(*arguments)
        except Exception as error:
            raise JsonRpcException(
                describe(error), types.LSPErrorCodes.RequestFailed.value
            ) from None

    return guarded


def only_argument(arguments: tuple[Any, ...]) -> Json:
    if len(arguments) != 1 or not isinstance(arguments[0], dict):
        raise ChronicleError("The command takes one object as its argument.")
    return arguments[0]


class Executor:
    def __init__(self, server: LanguageServer, session: Session) -> None:
        self._session = session
        self._drafts: dict[Draft, OpenHome] = {}
        self._stored: deque[Draft] = deque(maxlen=5)
        self._resumed: set[OpenHome] = set()
        session.on_poll.append(self.check_drafts)
        session.on_home_view.append(self._resume_drafts)
        for name in WRITING_COMMANDS:
            server.command(f"chronicle.{name}")(self._handler(name))

        @server.command("chronicle.show")
        @with_plain_errors
        async def show(*arguments: Any) -> None:
            await self._show(only_argument(arguments))

    def _handler(self, name: str) -> Callable[..., Awaitable[Json]]:
        @with_plain_errors
        async def execute(*arguments: Any) -> Json:
            return await self._execute(name, only_argument(arguments))

        return execute

    async def _execute(self, name: str, arguments: Json) -> Json:
        session = self._session
        home = await session.require_home(arguments.get("uri"))
        result = await session.perform(
            home, "forms.run_or_draft", name, arguments, home.home.drafts
        )
        if not isinstance(result, Draft):
            await session.refresh(home)
            return dict(result)
        self._drafts[result] = home
        session.spawn(session.client.open_file(result.path, result.first_line_to_type_on()))
        return {"draft": result.path.as_uri()}

    async def _show(self, arguments: Json) -> None:
        """Says what an annotation says, and makes it the subject of the code actions."""
        file = self._session.files.get(str(arguments.get("uri")))
        view = await self._session.view_of(file) if file else None
        regions = [it for it in view.regions if it.id == arguments.get("id")] if view else []
        if not file or not regions:
            raise ChronicleError("That annotation is no longer in this file.")
        file.chosen_id = regions[0].id
        about = f"The code actions are now for “{one_line(headline(regions[0]), 60)}”."
        in_full = hover_text(regions[:1], PlainText()).replace("\n\n", " | ")
        self._session.client.say(about if arguments.get("quiet") else in_full)

    def _resume_drafts(self, home: OpenHome) -> None:
        """Picks up what was being typed when the last server stopped."""
        if home not in self._resumed:
            self._resumed.add(home)
            watched = {draft.path for draft in self._drafts}
            for draft in drafts_in(home.home.drafts):
                if draft.is_open and draft.path not in watched:
                    self._drafts[draft] = home

    def check_drafts(self) -> None:
        """Polled, since an editor reports a save only for the file types it starts us for."""
        for draft, home in list(self._drafts.items()):
            if not draft.is_open:
                self._stored.append(draft)
                del self._drafts[draft]
            elif draft.is_done:
                self._session.spawn(self._submit(draft, home))
        for draft in [draft for draft in self._stored if draft.path.exists()]:
            draft.remove_if_stored()  # A habitual second save brings the file back.
            if draft.is_done:
                self._stored.remove(draft)
                self._session.client.say("That draft was stored already. Use Correct to change it.")

    async def _submit(self, draft: Draft, home: OpenHome) -> None:
        session = self._session
        if not (submission := draft.claim()):
            if draft.is_abandoned:
                await self._reject(draft, "the server stopped. See whether it shows, then retry.")
            return
        try:
            result = await session.perform(home, "forms.submit", submission)
        except Exception as error:
            await self._reject(draft, describe(error))
            return
        draft.accept()
        session.client.say(f"{result['message']} You can close the draft.")
        await session.refresh(home)

    async def _reject(self, draft: Draft, error: str) -> None:
        client = self._session.client
        await client.replace_text(draft.path, draft.text(), draft.with_error(error))
        draft.release()
        client.say(f"Not stored: {error}", types.MessageType.Error)
