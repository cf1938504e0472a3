/** Starting and talking to the language server. */

import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { findProgram, ServerUnavailable } from "./program";
import { PROTOCOL_VERSION, type Requests } from "./protocol";
import { asMessage, messageOf } from "./text";

const HOVER_COMMANDS = ["confirm", "flag", "correct", "rethink", "retract", "history"];

/** Leaves the server's commands for the extension to register, with prompts in place of drafts. */
class Client extends LanguageClient {
  override registerFeature(feature: Parameters<LanguageClient["registerFeature"]>[0]): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== ExecuteCommandRequest.method) super.registerFeature(feature);
  }
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Chronicle", { log: true });
  private readonly changes = new vscode.EventEmitter<void>();
  /** The notes or HEAD moved, or the server started or stopped. */
  readonly onDidChange = this.changes.event;
  private client: Promise<Client> = this.launch();

  /** Resolves once the server answers, and rejects with the reason if it never will. */
  async ready(): Promise<void> {
    await this.running();
  }

  restart(): Promise<void> {
    void this.stop(); // Not waited for, since the old program may never have answered.
    this.client = this.launch();
    this.changes.fire();
    return this.ready();
  }

  async stop(): Promise<void> {
    // One that never started has nothing to stop, and one that hangs is ended by its client.
    await this.client.then((client) => client.dispose()).catch(() => {});
  }

  async request<Name extends keyof Requests>(
    name: Name,
    params: Requests[Name][0],
  ): Promise<Requests[Name][1]> {
    return (await this.running()).sendRequest(`chronicle/${name}`, params);
  }

  async execute<Result>(name: string, argument: object): Promise<Result> {
    const params = { command: `chronicle.${name}`, arguments: [argument] };
    return (await this.running()).sendRequest(ExecuteCommandRequest.type, params);
  }

  private async running(): Promise<Client> {
    const client = await this.client;
    if (client.state === State.Stopped) throw new ServerUnavailable("The server has stopped.");
    return client;
  }

  private async launch(): Promise<Client> {
    const command = await findProgram();
    // Not started in the workspace, where Windows would look for `git` first.
    const program = { command, args: ["serve"], options: { cwd: homedir() } };
    const client = new Client("chronicle", "Chronicle", program, clientOptions(this.log));
    client.onNotification("chronicle/didChange", () => this.changes.fire());
    client.onDidChangeState(() => this.changes.fire());
    try {
      await client.start();
    } catch (error) {
      throw new ServerUnavailable(`${command} did not start: ${messageOf(error)}`);
    }
    if (
      client.initializeResult?.capabilities.experimental?.chronicle?.version !== PROTOCOL_VERSION
    ) {
      await client.dispose();
      throw new ServerUnavailable(
        `${command} does not match this extension. Install the same version of both.`,
      );
    }
    return client;
  }
}

function clientOptions(outputChannel: vscode.LogOutputChannel): LanguageClientOptions {
  return {
    documentSelector: [{ scheme: "file" }],
    initializationOptions: () => ({
      commandLinks: true,
      chronicle: vscode.workspace.getConfiguration().get("chronicle"),
    }),
    synchronize: { configurationSection: "chronicle" },
    markdown: { isTrusted: { enabledCommands: HOVER_COMMANDS.map((it) => `chronicle.${it}`) } },
    outputChannel,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    middleware: {
      // A lens shows the hover. In the code action menu the same command asks for the actions.
      async provideCodeActions(document, range, context, token, next) {
        const actions = await next(document, range, context, token);
        for (const { command } of actions ?? []) {
          if (typeof command === "object" && command.command === "chronicle.show") {
            command.command = "chronicle.actions";
          }
        }
        return actions;
      },
    },
  };
}

/** Shows an error, with the ways out when the trouble is the server itself. */
export async function report(error: unknown): Promise<void> {
  const remedies: Record<string, [command: string, ...arguments: string[]]> =
    error instanceof ServerUnavailable
      ? {
          "Set Path": ["workbench.action.openSettings", "chronicle.serverPath"],
          "Try Again": ["chronicle.restart"],
        }
      : {};
  const message = `Chronicle: ${asMessage(messageOf(error))}`;
  const chosen = await vscode.window.showErrorMessage(message, ...Object.keys(remedies));
  const remedy = chosen && remedies[chosen];
  if (remedy) await vscode.commands.executeCommand(...remedy);
}
