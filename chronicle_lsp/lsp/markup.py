"""Text for a hover. Notes come from other people, so none of their text may become markup."""

import re

from chronicle_lsp.model.display import one_line

_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# Renderers turn these into links even without brackets, except in a code span.
_ADDRESS = re.compile(
    r"(?:\b[a-z][\w+-]{0,20}://|www\.|\b(?:command|mailto):(?=\S)|(?<![\w.+-])[\w.+-]+@(?=[\w-]+\.))[^\s`]*",
    re.IGNORECASE,
)
_SPECIAL = re.compile(r"[\\`*\[\]<~|]|(?<=\])\(|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\$(?=\()")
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
    def text(self, text: str, most: int | None = None) -> str:
        """Keeps `code spans`, and makes everything else literal."""
        pieces: list[tuple[str, bool]] = []
        for position, piece in enumerate(_CODE_SPAN.split(one_line(text, most))):
            if position % 2:
                pieces.append((piece, True))
            else:
                addresses = [*_ADDRESS.findall(piece), ""]
                for plain, address in zip(_ADDRESS.split(piece), addresses, strict=True):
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
