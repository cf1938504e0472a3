/** Starts the server and connects each command to what it does. */

import * as vscode from "vscode";
import { markGutters } from "./gutter";
import { provideHistories, showHistory } from "./history";
import type { Region, Target } from "./protocol";
import { hideHover, regionFor, showHover } from "./regions";
import { offerActions, review } from "./review";
import { search } from "./search";
import { report, Server } from "./server";
import { showMenu, showStatus, sync } from "./status";
import { type Selected, Writer } from "./writing";

let started: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server();
  started = server;
  server.ready().catch(report);
  context.subscriptions.push(
    server.log,
    ...registerCommands(server, new Writer(server, context.workspaceState)),
    markGutters(server, context.extensionUri),
    showStatus(server),
    provideHistories(server),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("chronicle.serverPath")) server.restart().catch(report);
    }),
  );
}

export async function deactivate(): Promise<void> {
  await started?.stop();
}

type Given = Target & { cascade?: boolean };

function registerCommands(server: Server, writer: Writer): vscode.Disposable[] {
  const onAnnotation = (name: string, act: (region: Region, given?: Given) => Promise<unknown>) =>
    command(name, async (given?: Given) => {
      await hideHover();
      const region = await regionFor(server, given);
      if (region) await act(region, given);
    });
  return [
    onAnnotation("show", showHover),
    onAnnotation("actions", (region) => offerActions(writer, region)),
    onAnnotation("confirm", (region) => writer.confirm(region)),
    onAnnotation("flag", (region) => writer.flag(region)),
    onAnnotation("correct", (region) => writer.correct(region)),
    onAnnotation("rethink", (region, given) => writer.rethink(region, given?.cascade)),
    onAnnotation("retract", (region) => writer.retract(region)),
    onAnnotation("history", showHistory),
    command("annotate", (given?: Selected) => writer.annotateCode(given)),
    command("annotateFile", () => writer.annotateFile()),
    command("review", () => review(server, writer)),
    command("search", () => search(server)),
    command("sync", (given?: { uri?: string }) => sync(server, given)),
    command("menu", () => showMenu(server)),
    command("restart", () => server.restart()),
    command("showLog", async () => server.log.show()),
  ];
}

function command<Argument>(name: string, run: (given?: Argument) => Promise<unknown>) {
  return vscode.commands.registerCommand(`chronicle.${name}`, (given?: Argument) =>
    run(given).catch((error) => void report(error)),
  );
}
