/** An annotation's history, as a Markdown preview that follows the notes. */

import * as vscode from "vscode";
import { type Region, targetOf } from "./protocol";
import type { Server } from "./server";
import { nameOf } from "./text";

const SCHEME = "chronicle-history";

export function provideHistories(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changes.event,
      async provideTextDocumentContent(uri) {
        return (await server.request("history", JSON.parse(uri.query))).markdown;
      },
    }),
    server.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === SCHEME) changes.fire(uri);
      }
    }),
  );
}

export async function showHistory(region: Region): Promise<void> {
  const uri = vscode.Uri.from({
    scheme: SCHEME,
    path: `/${region.id}/${nameOf(region)} history.md`,
    query: JSON.stringify(targetOf(region)),
  });
  await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
}
