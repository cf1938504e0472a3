"""Text for a hover. Notes come from other people, so none of their text may become markup."""

import re

from chronicle_lsp.model.display import one_line

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# Renderers turn these into links even without brackets, except in a code span.
_ADDRESS = (
    r"(?:[a-z][a-z\d+-]{0,20}://|www\.|\b(?:command|mailto):(?=\S)|(?<![\w.+-])[\w.+-]+@\w)[^\s`]*"
)
# `*` and `<` between spaces, and `_` inside a word, mean nothing in Markdown.
_SPECIAL = re.compile(
    r"[\\`\[\]~|]|(?<! )[*<]|[*<](?! )|(?<=\])\(|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\$(?=\()"
)
_BLOCK_START = re.compile(r"^(\d*)([#>+=:.)-])")


class PlainText:
    def text(self, text: str, most: int | None = None) -> str:
        return one_line(text, most)

    def strong(self, markup: str) -> str:
        return markup

    def quiet(self, markup: str) -> str:
        return markup

    def struck(self, markup: str) -> str:
        return f"[no longer true: {markup}]"


class Markdown(PlainText):
    _shown_as_code = re.compile(_ADDRESS, re.IGNORECASE)

    def text(self, text: str, most: int | None = None) -> str:
        """Keeps `code spans`, and makes everything else literal."""
        pieces: list[tuple[str, bool]] = []
        for position, piece in enumerate(_CODE_SPAN.split(one_line(text, most))):
            if position % 2:
                pieces.append((piece, True))
            else:
                addresses = [*self._shown_as_code.findall(piece), ""]
                for plain, address in zip(self._shown_as_code.split(piece), addresses, strict=True):
                    pieces += [(plain, False), (address, True)]
        markup = ""
        for piece, is_code in pieces:
            if piece and is_code:  # Backticks that touch would be read as one longer delimiter.
                markup += f"{' ' * markup.endswith('`')}`{piece}`"
            else:
                markup += _SPECIAL.sub(r"\\\g<0>", piece)
        return _BLOCK_START.sub(r"\1\\\2", markup)

    def strong(self, markup: str) -> str:
        return f"**{markup}**"

    def quiet(self, markup: str) -> str:
        return f"*{markup}*"

    def struck(self, markup: str) -> str:
        return f"~~{markup}~~"


class MarkdownWithoutEscapes(Markdown):
    """For Neovim, which shows the backslashes: a word that would need one is set as code."""

    _shown_as_code = re.compile(
        rf"{_ADDRESS}|(?<![^\s`])(?=[^\s`]*?(?!`)(?:{_SPECIAL.pattern}))[^\s`]+", re.IGNORECASE
    )
