"""Every input and output that `schema` describes, by name."""

from typing import Any

from chronicle_lsp.actions import note_schemas, schemas, upkeep_schemas
from chronicle_lsp.actions.commit_input import AnnotateInput
from chronicle_lsp.lsp.protocol_schemas import PROTOCOL_SCHEMAS
from chronicle_lsp.mcp.tools import TOOLS

SCHEMAS: dict[str, Any] = {
    "annotation": schemas.Annotation,
    "correction": schemas.Correction,
    "note": note_schemas.Note,
    "knowledge": note_schemas.Knowledge,
    "export-line": note_schemas.ExportLine,
    "annotate-input": AnnotateInput,
    "annotate-commit-output": schemas.AnnotateCommitOutput,
    **{f"{name}-arguments": tool for name, tool in TOOLS.items()},
    **{f"{name}-output": tool.output for name, tool in TOOLS.items()},
    "list-output": schemas.ListOutput,
    "history-output": schemas.HistoryOutput,
    "deps-output": schemas.DepsOutput,
    "init-output": upkeep_schemas.InitOutput,
    "status-output": upkeep_schemas.StatusOutput,
    "doctor-output": upkeep_schemas.DoctorOutput,
    "import-output": upkeep_schemas.ImportOutput,
    "redact-output": upkeep_schemas.RedactOutput,
    "skill-output": upkeep_schemas.SkillOutput | upkeep_schemas.SkillInstallOutput,
    **PROTOCOL_SCHEMAS,
}
