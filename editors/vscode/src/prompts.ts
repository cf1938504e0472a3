/** An input box and a picker that stay open while the user clicks around in the code. */

import * as vscode from "vscode";
import { asMessage } from "./text";

export const BACK = Symbol("back");

export interface Prompt {
  title: string;
  prompt: string;
  value: string;
  /** Why the last attempt failed. */
  problem?: string;
  canGoBack: boolean;
  /** What is wrong with an answer, if anything is. */
  check?(text: string): string | undefined;
  onType(text: string): void;
}

/** Resolves to undefined when the box is dismissed. */
export function ask(prompt: Prompt): Promise<string | typeof BACK | undefined> {
  const box = vscode.window.createInputBox();
  box.title = prompt.title;
  box.prompt = asMessage(prompt.prompt);
  box.value = prompt.value;
  box.validationMessage = prompt.problem && asMessage(prompt.problem);
  box.buttons = prompt.canGoBack ? [vscode.QuickInputButtons.Back] : [];
  box.ignoreFocusOut = true;
  // After a refusal the text is there to be mended, and one key must not replace all of it.
  if (prompt.problem) box.valueSelection = [box.value.length, box.value.length];
  return new Promise<string | typeof BACK | undefined>((resolve) => {
    box.onDidChangeValue((text) => {
      box.validationMessage = undefined;
      prompt.onType(text.trim());
    });
    box.onDidAccept(() => {
      box.validationMessage = prompt.check?.(box.value.trim());
      if (!box.validationMessage) resolve(box.value.trim());
    });
    box.onDidTriggerButton(() => resolve(BACK));
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

export interface Row<Value> extends vscode.QuickPickItem {
  value?: Value;
}

export async function pick<Value>(
  title: string,
  placeHolder: string,
  rows: Row<Value>[],
): Promise<Value | undefined> {
  const options = { title, placeHolder, ignoreFocusOut: true, matchOnDescription: true };
  return (await vscode.window.showQuickPick(rows, options))?.value;
}

export function separator(label = ""): Row<never> {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}
