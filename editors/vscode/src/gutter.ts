/** Marks in the gutter, and the context key that says whether the cursor is on an annotation. */

import * as vscode from "vscode";
import type { Region } from "./protocol";
import type { Server } from "./server";

/** From the least to the most urgent. A line shows only the most urgent of its marks. */
const MARKS = ["current", "changed", "doubted"] as const;
const PAUSE_MS = 150;

export function markGutters(server: Server, extensionUri: vscode.Uri): vscode.Disposable {
  const decorations = MARKS.map((mark) =>
    vscode.window.createTextEditorDecorationType({
      gutterIconPath: vscode.Uri.joinPath(extensionUri, "icons", `${mark}.svg`),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  );
  const known = new WeakMap<vscode.TextDocument, Region[]>();
  let timer: NodeJS.Timeout | undefined;
  let wasOnAnnotation = false;

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    // Without a server there are no marks. The user has been told why already.
    const { regions } = await server
      .request("annotations", { textDocument: { uri: uri.toString() } })
      .catch(() => ({ regions: [] }));
    if (version !== editor.document.version) return;
    known.set(editor.document, regions);
    const wanted = vscode.workspace.getConfiguration("chronicle").get("gutter");
    const urgencies = [...urgencyByLine(wanted ? regions : [])];
    for (const [urgency, decoration] of decorations.entries()) {
      const lines = urgencies.filter(([, it]) => it === urgency);
      editor.setDecorations(
        decoration,
        lines.map(([line]) => new vscode.Range(line, 0, line, 0)),
      );
    }
    followCursor();
  }

  function markSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      for (const editor of vscode.window.visibleTextEditors) {
        if (editor.document.uri.scheme === "file") void mark(editor);
      }
    }, PAUSE_MS);
  }

  function followCursor(): void {
    const editor = vscode.window.activeTextEditor;
    const line = editor?.selection.active.line ?? -1;
    const regions = (editor && known.get(editor.document)) ?? [];
    const isOn = regions.some(({ range }) => range.start.line <= line && line <= range.end.line);
    if (isOn !== wasOnAnnotation) {
      void vscode.commands.executeCommand("setContext", "chronicle.onAnnotation", isOn);
    }
    wasOnAnnotation = isOn;
  }

  markSoon();
  return vscode.Disposable.from(
    ...decorations,
    server.onDidChange(markSoon),
    vscode.window.onDidChangeVisibleTextEditors(markSoon),
    vscode.workspace.onDidChangeTextDocument(
      ({ document }) => document.uri.scheme === "file" && markSoon(),
    ),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("chronicle.gutter") && markSoon(),
    ),
    vscode.window.onDidChangeActiveTextEditor(followCursor),
    vscode.window.onDidChangeTextEditorSelection(followCursor),
    { dispose: () => clearTimeout(timer) },
  );
}

/** A folder's annotations are left out, since they would mark every file in it. */
function urgencyByLine(regions: Region[]): Map<number, number> {
  const found = new Map<number, number>();
  for (const region of regions.filter((it) => !it.whole_folder)) {
    const { line } = region.range.start;
    found.set(line, Math.max(found.get(line) ?? 0, MARKS.indexOf(markOf(region))));
  }
  return found;
}

function markOf({ needs_review, state, lines }: Region): (typeof MARKS)[number] {
  if (needs_review) return "doubted";
  return state === "changed" && lines ? "changed" : "current";
}
