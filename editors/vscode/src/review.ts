/** The menu of what can be done with an annotation, and the review queue, which steps through it. */

import * as vscode from "vscode";
import { showHistory } from "./history";
import { pick, type Row, separator } from "./prompts";
import type { Region } from "./protocol";
import { reveal } from "./regions";
import type { Server } from "./server";
import { asLabel, counted, nameOf } from "./text";
import type { Writer } from "./writing";

const ACTIONS = {
  confirm: { label: "$(check) Still true", description: "close its flags" },
  flag: { label: "$(warning) Flag…", description: "say that it may be wrong" },
  correct: { label: "$(replace) Correct…", description: "change or remove one value" },
  rethink: { label: "$(edit) Rethink…", description: "edit it, and close its flags" },
  retract: { label: "$(trash) Retract…", description: "it is no longer true at all" },
  history: { label: "$(history) History" },
  skip: { label: "$(arrow-right) Skip" },
};
type Action = keyof typeof ACTIONS;

export async function offerActions(writer: Writer, region: Region): Promise<void> {
  const offered = ["confirm", "flag", "correct", "rethink", "retract", "history"] as const;
  const action = await choose(nameOf(region), "What to do with this annotation", region, offered);
  if (action === "history") await showHistory(region);
  else if (action) await writer[action](region);
}

export async function review(server: Server, writer: Writer): Promise<void> {
  const seen = new Set<string>();
  for (;;) {
    // Asked for at every step, since a cascade adds to the queue.
    const { regions } = await server.request("reviewQueue", {});
    const waiting = regions.filter((region) => !seen.has(region.id));
    const [region] = waiting;
    if (!region) return finish(regions.length);
    // Centred even when it is in sight, since the picker covers the top of the editor.
    await reveal(region, vscode.TextEditorRevealType.InCenter);
    const title = `Review ${seen.size + 1} of ${seen.size + waiting.length}: ${nameOf(region)}`;
    const offered = ["confirm", "rethink", "retract", "skip"] as const;
    const action = await choose(title, "Is it still true?", region, offered);
    if (!action) return;
    if (action === "history") await showHistory(region);
    else if (action === "skip" || (await writer[action](region))) seen.add(region.id);
    else return;
  }
}

function finish(left: number): void {
  const outcome = left ? `${counted(left, "annotation")} left for later.` : "Nothing needs review.";
  void vscode.window.showInformationMessage(`Chronicle: ${outcome}`);
}

/** Under the actions is what they would act on. Choosing such a line opens the whole of it. */
function choose<Offered extends Action>(
  title: string,
  question: string,
  region: Region,
  offered: readonly Offered[],
): Promise<Offered | "history" | undefined> {
  const line = (icon: string, text: string): Row<"history"> => ({
    label: `$(${icon}) ${asLabel(text)}`,
    value: "history",
  });
  const constraints = region.values.constraints.map((text) => line("lock", text));
  return pick<Offered | "history">(title, question, [
    ...offered.map((action) => ({ ...ACTIONS[action], value: action })),
    separator("the annotation"),
    line("comment", region.headline),
    ...constraints,
    ...(region.warnings ?? []).map((text) => line("warning", text)),
  ]);
}
