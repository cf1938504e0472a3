/** What the extension uses of the server's protocol extension. See docs/protocol.md. */

import type { Range } from "vscode-languageclient/node";

export const PROTOCOL_VERSION = 1;

export type Field =
  "intent" | "constraints" | "reasoning" | "risk_notes" | "semantic_dependencies" | "tags";

/** The argument of every command that is about one annotation. */
export interface Target {
  uri: string;
  id: string;
}

export interface Region extends Target {
  file: string;
  lines: { start: number; end: number } | null;
  range: Range;
  symbol: string | null;
  state: string;
  headline: string;
  needs_review: boolean;
  warnings?: string[];
  whole_folder: boolean;
  values: Record<Field, string[]>;
}

export interface Status {
  open_flags: number;
  unsent: number;
  summary: string;
}

type Regions = { regions: Region[] };
type Nothing = Record<string, never>;

/** Each request's parameters and result. */
export interface Requests {
  annotations: [{ textDocument: { uri: string }; range?: Range }, Regions];
  cascadePreview: [Target, Regions];
  history: [Target, { markdown: string }];
  reviewQueue: [Nothing, Regions];
  search: [{ query: string }, Regions];
  status: [Nothing, Status];
}

export function targetOf({ uri, id }: Target): Target {
  return { uri, id };
}
