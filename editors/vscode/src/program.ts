/** Finding the server's program. */

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";

const PATIENCE_MS = 60_000;

/** The server cannot be used until the user installs it or says where it is. */
export class ServerUnavailable extends Error {}

export async function findProgram(): Promise<string> {
  const setting = vscode.workspace.getConfiguration("chronicle").get("serverPath", "").trim();
  const wanted = setting.replace(/^~(?=[/\\])/, homedir) || "chronicle-lsp";
  // A relative path would mean a different program in every folder.
  const found = (await which(wanted, { nothrow: true, all: true }))?.find(isAbsolute);
  if (!found) {
    throw new ServerUnavailable(
      setting
        ? `chronicle.serverPath is ${setting}, which is not the absolute path of a program.`
        : "chronicle-lsp is not on PATH. Run “pipx install .” in its source folder, or set its path.",
    );
  }
  await requireWorking(found);
  return found;
}

/** Given a program that fails, the language client retries and shows a pile of obscure errors. */
async function requireWorking(program: string): Promise<void> {
  const { stdout, stderr } = await promisify(execFile)(program, ["--version"], {
    timeout: PATIENCE_MS,
  }).catch((failure) => ({ stdout: "", stderr: String(failure.stderr || failure.message) }));
  if (!stdout.includes("chronicle")) {
    const lastWords = stderr.trim().split("\n").at(-1);
    throw new ServerUnavailable(
      `${program} is not a working chronicle-lsp. Install it again, or set its path. ${lastWords}`,
    );
  }
}
