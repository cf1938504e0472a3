"""All the annotations as one Markdown document, for reading or for leaving."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from chronicle_lsp.lsp.markup import Markdown
from chronicle_lsp.model.display import LABELS, byline, headline, trust_notes
from chronicle_lsp.model.region import Region


def markdown_report(regions: Sequence[Region]) -> Iterator[str]:
    text = Markdown().text
    yield "# Annotations"
    ordered = sorted(regions, key=lambda it: (it.file is None, it.file or "", it.lines or (0, 0)))
    for file, in_file in groupby(ordered, key=lambda region: region.file):
        yield f"\n## {text(file) if file else 'On code that is not on this branch'}"
        for region in in_file:
            name = f"{region.name}, " if region.name != region.location else ""
            yield f"\n### {text(name + region.location)}\n"
            yield f"{text(headline(region))}\n"
            yield from (f"- **{text(warning)}**" for warning in region.warnings)
            for field, label in list(LABELS.items())[1:]:
                yield from (f"- {label}: {text(it)}" for it in region.view.claim.values(field))
            entry = region.entry
            about = [entry.kind, *trust_notes(region), byline(entry.author, entry.timestamp)]
            yield f"- {text(' · '.join(about))} · `{region.id}`"
