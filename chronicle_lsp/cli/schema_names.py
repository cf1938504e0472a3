"""Every input and output that `schema` describes, by name."""

from typing import Any

from chronicle_lsp.actions.commit_input import AnnotateInput
from chronicle_lsp.actions.schemas import annotation, notes, reading, upkeep, writing
from chronicle_lsp.lsp.protocol_schemas import PROTOCOL_SCHEMAS
from chronicle_lsp.mcp.tools import TOOLS

SCHEMAS: dict[str, Any] = {
    "annotation": annotation.Annotation,
    "correction": annotation.Correction,
    "note": notes.Note,
    "knowledge": notes.Knowledge,
    "export-line": notes.ExportLine,
    "annotate-input": AnnotateInput,
    "annotate-commit-output": writing.AnnotateCommitOutput,
    **{f"{name}-arguments": tool for name, tool in TOOLS.items()},
    **{f"{name}-output": tool.output for name, tool in TOOLS.items()},
    "list-output": reading.ListOutput,
    "history-output": reading.HistoryOutput,
    "deps-output": reading.DepsOutput,
    "init-output": upkeep.InitOutput,
    "status-output": upkeep.StatusOutput,
    "doctor-output": upkeep.DoctorOutput,
    "import-output": upkeep.ImportOutput,
    "redact-output": upkeep.RedactOutput,
    "skill-output": upkeep.SkillOutput | upkeep.SkillInstallOutput,
    **PROTOCOL_SCHEMAS,
}
