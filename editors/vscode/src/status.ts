/** The status bar item, its menu, and sync. */

import * as vscode from "vscode";
import type { Status } from "./protocol";
import type { Server } from "./server";
import { asMessage, counted, messageOf } from "./text";

export function showStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Chronicle";
  item.command = "chronicle.menu";
  let isAsking = false;
  let isStale = false;

  /** One request at a time, however quickly the changes come. */
  async function update(): Promise<void> {
    isStale = isAsking;
    if (isAsking) return;
    isAsking = true;
    try {
      const status = await server.request("status", {});
      show(`$(comment) ${countsOf(status)}`.trim(), status.summary);
    } catch (error) {
      show("$(error) Chronicle", messageOf(error));
    }
    isAsking = false;
    if (isStale) await update();
  }

  function show(text: string, summary: string): void {
    item.text = text;
    item.tooltip = `Chronicle: ${summary}`;
    item.accessibilityInformation = { label: item.tooltip };
    item.show();
  }

  void update();
  return vscode.Disposable.from(item, server.onDidChange(update));
}

function countsOf({ open_flags, unsent }: Status): string {
  const counts = [open_flags && counted(open_flags, "flag"), unsent && `${unsent} unsent`];
  return counts.filter(Boolean).join(", ");
}

export async function showMenu(server: Server): Promise<void> {
  const { summary } = await server.request("status", {});
  const chosen = await vscode.window.showQuickPick(
    [
      { label: "$(checklist) Review doubted annotations", command: "chronicle.review" },
      { label: "$(sync) Sync notes", command: "chronicle.sync" },
      { label: "$(search) Search annotations…", command: "chronicle.search" },
    ],
    { title: "Chronicle", placeHolder: summary },
  );
  if (chosen) await vscode.commands.executeCommand(chosen.command);
}

export async function sync(server: Server, given?: { uri?: string }): Promise<void> {
  const uri = given?.uri ?? (await placeToSync())?.toString();
  if (!uri) return;
  const { message } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: "Syncing notes" },
    () => server.execute<{ message: string }>("sync", { uri }),
  );
  void vscode.window.showInformationMessage(`Chronicle: ${asMessage(message)}`);
}

/** The active file, whose repository may be one of several in a folder; or else a folder. */
async function placeToSync(): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active?.scheme === "file") return active;
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) throw new Error("Open a file or a folder of the repository to sync.");
  return (second ? await vscode.window.showWorkspaceFolderPick() : first)?.uri;
}
