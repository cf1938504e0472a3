/** The commands that write: what each asks for, and the argument that the answers make. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import { type Answers, announce, fillIn, type Question, required, type Save } from "./form";
import { pick } from "./prompts";
import { type Field, type Region, targetOf } from "./protocol";
import { activeFileEditor, toEditorRange, toProtocolRange } from "./regions";
import type { Server } from "./server";
import { asLabel, counted, nameOf, oneLine } from "./text";

type FieldQuestion = Question & { key: Field };

const INTENT: FieldQuestion = {
  key: "intent",
  label: "Intent",
  hint: "what is this code for?",
  check: required,
};
const DETAILS: FieldQuestion[] = [
  { key: "constraints", label: "Constraint", hint: "what must stay true?", isList: true },
  { key: "reasoning", label: "Reasoning", hint: "why is it done this way?" },
  { key: "risk_notes", label: "Risk", hint: "what goes wrong if it is changed carelessly?" },
  { key: "semantic_dependencies", label: "Dependency", hint: "PATH:SYMBOL: why", isList: true },
  { key: "tags", label: "Tag", hint: "a word to find it by", isList: true },
];
const FIELDS = [INTENT, ...DETAILS];

export interface Selected {
  uri: string;
  range: Range;
}

/** Each method resolves to whether anything was stored. */
export class Writer {
  constructor(
    private readonly server: Server,
    private readonly storage: vscode.Memento,
  ) {}

  async annotateCode(given?: Selected): Promise<boolean> {
    const { uri, range } = given?.range ? given : selectedInEditor();
    return this.annotate(uri, range);
  }

  async annotateFile(): Promise<boolean> {
    return this.annotate(selectedInEditor().uri);
  }

  async confirm(region: Region): Promise<boolean> {
    await this.server.execute("confirm", targetOf(region));
    announce("Confirmed as still true");
    return true;
  }

  flag(region: Region): Promise<boolean> {
    return this.withReason(region, "Flag", "why may it be wrong?", "Flagged");
  }

  retract(region: Region): Promise<boolean> {
    return this.withReason(region, "Retract", "why is it no longer true?", "Retracted");
  }

  async correct(region: Region): Promise<boolean> {
    const title = `Correct ${nameOf(region)}`;
    const rows = FIELDS.flatMap((field) =>
      region.values[field.key].map((text) => ({
        label: field.label,
        description: asLabel(text),
        value: { field, text },
      })),
    );
    const chosen = rows.length === 1 ? rows[0]?.value : await pick(title, "What is wrong?", rows);
    if (!chosen) return false;
    const { field, text } = chosen;
    const run = async ({ amend, reason }: Answers) => {
      const change = { field: field.key, remove: text, amend: amend?.[0], reason: reason?.[0] };
      await this.server.execute("correct", { ...targetOf(region), ...change });
      return "Corrected";
    };
    return fillIn(
      {
        key: `correct ${region.id} ${field.key} ${text}`,
        title,
        questions: [
          {
            key: "amend",
            label: field.label,
            hint: "edit it, or clear the box to remove it",
            check: (typed) => (typed === oneLine(text) ? "Nothing is changed yet." : undefined),
          },
          { key: "reason", label: "Reason", hint: "why the change? You may leave this empty" },
        ],
        offered: { amend: [text] },
        saves: [{ label: "Save", run }],
      },
      this.storage,
    );
  }

  async rethink(region: Region, preferCascade = false): Promise<boolean> {
    const { regions: dependents } = await this.server.request("cascadePreview", targetOf(region));
    const run = async ({ why, sources = [], ...set }: Answers, cascade: boolean) => {
      const change = { reasoning: why?.[0] ?? "", sources, set, cascade };
      const { derivatives_flagged: flagged } = await this.server.execute<{
        derivatives_flagged: number;
      }>("rethink", { ...targetOf(region), ...change });
      return flagged ? `Rethought; ${counted(flagged, "dependent")} flagged` : "Rethought";
    };
    const saves: [Save, ...Save[]] = [{ label: "Save", run: (typed) => run(typed, false) }];
    if (dependents.length > 0) {
      saves.splice(preferCascade ? 0 : 1, 0, {
        label: `Save, and flag ${counted(dependents.length, "dependent")} for review`,
        description: dependents.map(nameOf).join(", "),
        run: (typed) => run(typed, true),
      });
    }
    return fillIn(
      {
        key: `rethink ${region.id}`,
        title: `Rethink ${nameOf(region)}`,
        questions: [
          { key: "why", label: "Reason for the change", hint: "what was wrong?", check: required },
          {
            key: "sources",
            label: "Source",
            hint: "how do you know? A commit, a test, a document or a person",
            isList: true,
            check: required,
          },
        ],
        optional: FIELDS,
        offered: region.values,
        saves,
      },
      this.storage,
    );
  }

  private async annotate(uri: string, range?: Range): Promise<boolean> {
    await this.server.ready();
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const selection = range && toEditorRange(range);
    const textNow = () => selection && document.getText(wholeLines(selection));
    const chosenText = textNow();
    const run = async ({ intent, reasoning, risk_notes, ...lists }: Answers) => {
      // The form stays open while the file is edited, and other code may be on these lines now.
      if (textNow() !== chosenText) {
        throw new Error("The lines changed. Select them and annotate again; your text is kept.");
      }
      const { lines } = await this.server.execute<Pick<Region, "lines">>("annotate", {
        uri,
        range,
        intent: intent?.[0] ?? "",
        reasoning: reasoning?.[0],
        risk_notes: risk_notes?.[0],
        constraints: lists.constraints,
        depends_on: lists.semantic_dependencies,
        tags: lists.tags,
      });
      return `Annotated ${lines ? counted(lines.end - lines.start + 1, "line") : "the file"}`;
    };
    const path = vscode.workspace.asRelativePath(document.uri);
    return fillIn(
      {
        key: `annotate ${uri}`,
        title: `Annotate ${selection ? `${path}:${lineNumbers(selection)}` : path}`,
        questions: [INTENT],
        optional: DETAILS,
        saves: [{ label: "Save", run }],
      },
      this.storage,
    );
  }

  private withReason(region: Region, verb: "Flag" | "Retract", hint: string, outcome: string) {
    const command = verb.toLowerCase();
    const run = async ({ reason }: Answers) => {
      await this.server.execute(command, { ...targetOf(region), reason: reason?.[0] ?? "" });
      return outcome;
    };
    return fillIn(
      {
        key: `${command} ${region.id}`,
        title: `${verb} “${region.headline}”`,
        questions: [{ key: "reason", label: "Reason", hint, check: required }],
        saves: [{ label: verb, run }],
      },
      this.storage,
    );
  }
}

function selectedInEditor(): Selected {
  const { document, selection } = activeFileEditor();
  return { uri: document.uri.toString(), range: toProtocolRange(selection) };
}

function wholeLines(selection: vscode.Range): vscode.Range {
  return new vscode.Range(selection.start.line, 0, lastLine(selection) + 1, 0);
}

function lineNumbers(selection: vscode.Range): string {
  return [...new Set([selection.start.line + 1, lastLine(selection) + 1])].join("-");
}

/** A selection of whole lines ends at the start of the next. */
function lastLine({ isSingleLine, end }: vscode.Range): number {
  return !isSingleLine && end.character === 0 ? end.line - 1 : end.line;
}
