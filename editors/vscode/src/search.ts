/** Searching the workspace's annotations while typing. */

import * as vscode from "vscode";
import type { Region } from "./protocol";
import { type RegionRow, rowFor, showHover } from "./regions";
import type { Server } from "./server";
import { counted } from "./text";

const TITLE = "Search annotations";

export async function search(server: Server): Promise<void> {
  await server.ready();
  const picker = vscode.window.createQuickPick<RegionRow>();
  picker.title = TITLE;
  picker.placeholder = "Words from an intent, a constraint, a reason or a tag";

  /** One request at a time, so that fast typing does not queue up searches. */
  async function update(): Promise<void> {
    if (picker.busy) return;
    picker.busy = true;
    const query = picker.value;
    const regions = query.trim() ? (await server.request("search", { query })).regions : [];
    picker.busy = false;
    if (query !== picker.value) return update();
    // The server matches more than the words that are shown, so the picker must not filter.
    picker.items = regions.map((region) => ({ ...rowFor(region), alwaysShow: true }));
    picker.title = query.trim() ? `${TITLE}: ${counted(regions.length, "result")}` : TITLE;
  }

  const chosen = await new Promise<Region | undefined>((resolve, reject) => {
    picker.onDidChangeValue(() => update().catch(reject));
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0].region));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
  if (chosen) await showHover(chosen);
}
