/** Words for pickers and messages. Notes come from other people, so their text must stay text. */

import type { Region } from "./protocol";

/** One line, without control characters or the marks that reorder text. */
export function oneLine(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd")
    .trim();
}

/** For a picker's row or the status bar, where `$(name)` would be drawn as an icon. */
export function asLabel(text: string): string {
  return oneLine(text).replaceAll("$(", "\\$(");
}

/** For a notification or a prompt, where `[text](command:name)` would be a working link. */
export function asMessage(text: string): string {
  return oneLine(text).replaceAll("](", "] (");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function placeOf({ file, lines }: Region): string {
  return oneLine(lines ? `${file}:${lines.start}` : file);
}

export function nameOf(region: Region): string {
  return oneLine(region.symbol ?? placeOf(region));
}
