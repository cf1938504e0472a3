/** Finding the annotation that a command is for, and going to it. */

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";
import type { Region, Target } from "./protocol";
import type { Server } from "./server";
import { asLabel, nameOf, placeOf } from "./text";

export function toEditorRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** As JSON a `vscode.Range` is an array, which the server would refuse. */
export function toProtocolRange({ start, end }: vscode.Range): Range {
  return {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
}

export function activeFileEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new Error("Open a saved file first.");
  return editor;
}

/** Links, lenses and code actions name an annotation. The palette and keys mean the cursor. */
export async function regionFor(server: Server, given?: Target): Promise<Region | undefined> {
  if (given?.id) {
    const { regions } = await server.request("annotations", { textDocument: { uri: given.uri } });
    const found = regions.find((region) => region.id === given.id);
    if (!found) throw new Error("That annotation is no longer in this file.");
    return found;
  }
  const { document, selection } = activeFileEditor();
  const { regions } = await server.request("annotations", {
    textDocument: { uri: document.uri.toString() },
    range: toProtocolRange(selection),
  });
  if (regions.length === 0) throw new Error("There is no annotation at the cursor.");
  if (regions.length === 1) return regions[0];
  const options = { placeHolder: "Which annotation?", matchOnDescription: true };
  return (await vscode.window.showQuickPick(regions.map(rowFor), options))?.region;
}

export interface RegionRow extends vscode.QuickPickItem {
  region: Region;
}

export function rowFor(region: Region): RegionRow {
  return {
    region,
    label: `$(${region.needs_review ? "warning" : "comment"}) ${asLabel(region.headline)}`,
    detail: asLabel([...new Set([nameOf(region), placeOf(region)])].join(" · ")),
  };
}

/** Puts the cursor on the annotation's first line, or selects its folder in the explorer. */
export async function reveal(region: Region, how: vscode.TextEditorRevealType): Promise<void> {
  const uri = vscode.Uri.parse(region.uri);
  if (region.whole_folder) return vscode.commands.executeCommand("revealInExplorer", uri);
  const visible = vscode.window.visibleTextEditors.find((it) => `${it.document.uri}` === `${uri}`);
  const editor = await vscode.window.showTextDocument(uri, { viewColumn: visible?.viewColumn });
  const range = editor.document.validateRange(toEditorRange(region.range));
  const { lineNumber, firstNonWhitespaceCharacterIndex } = editor.document.lineAt(range.start);
  const cursor = new vscode.Position(lineNumber, firstNonWhitespaceCharacterIndex);
  editor.selection = new vscode.Selection(cursor, cursor);
  editor.revealRange(editor.selection, how);
}

export async function showHover(region: Region): Promise<void> {
  await reveal(region, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  if (!region.whole_folder) await vscode.commands.executeCommand("editor.action.showHover");
}

/** A hover stays after one of its links is clicked, and would go on showing the old text. */
export async function hideHover(): Promise<void> {
  // Older versions of VS Code lack the command.
  await vscode.commands.executeCommand("editor.action.hideHover").then(undefined, () => {});
}
