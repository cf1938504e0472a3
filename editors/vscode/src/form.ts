/** Collecting a command's text, and holding on to it until the server has stored it. */

import * as vscode from "vscode";
import { ask, BACK, pick, type Row, separator } from "./prompts";
import { asLabel, messageOf, oneLine } from "./text";

export interface Question {
  key: string;
  label: string;
  hint: string;
  isList?: boolean;
  check?(text: string): string | undefined;
}

/** By question key. A question that takes one text has at most one. */
export type Answers = Partial<Record<string, string[]>>;

export interface Save {
  label: string;
  description?: string;
  /** Gets the answers that differ from those offered. Returns what to tell the user. */
  run(typed: Answers): Promise<string>;
}

export interface Form {
  /** Text that was left unsaved comes back in the next form with the same key. */
  key: string;
  title: string;
  /** Asked one after another. */
  questions: Question[];
  /** With these, the questions lead to an overview, where every answer can be edited. */
  optional?: Question[];
  offered?: Answers;
  saves: [Save, ...Save[]];
}

export function required(text: string): string | undefined {
  return text ? undefined : "Write a few words, or press Escape to cancel.";
}

/** Resolves to whether anything was stored. */
export async function fillIn(form: Form, storage: vscode.Memento): Promise<boolean> {
  const filling = new Filling(form, storage);
  let problem: string | undefined;
  if (form.optional && !(await filling.askQuestions())) return false;
  for (;;) {
    const save = form.optional
      ? await filling.showOverview(problem)
      : (await filling.askQuestions(problem)) && form.saves[0];
    if (!save) return false;
    try {
      announce(await save.run(filling.typed));
      filling.keep(undefined);
      return true;
    } catch (error) {
      problem = `Not saved: ${messageOf(error)}`;
    }
  }
}

export function announce(outcome: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${asLabel(outcome)}`, 5000);
}

type Choice = { save: Save } | { question: Question; index: number } | "discard" | "stay";

class Filling {
  typed: Answers;
  private readonly storageKey: string;

  constructor(
    private readonly form: Form,
    private readonly storage: vscode.Memento,
  ) {
    this.storageKey = `unsaved ${form.key}`;
    this.typed = storage.get(this.storageKey, {});
  }

  /** In the workspace's storage, so that the text also outlives the window. */
  keep(typed: Answers | undefined): void {
    this.typed = typed ?? {};
    void this.storage.update(this.storageKey, typed);
  }

  /** Resolves to false when the user leaves. */
  async askQuestions(problem?: string): Promise<boolean> {
    const { questions } = this.form;
    let step = 0;
    for (let question = questions[0]; question; question = questions[step]) {
      const answer = await this.edit(question, 0, step > 0, step === 0 ? problem : undefined);
      if (answer === undefined) return false;
      step += answer === BACK ? -1 : 1;
    }
    return true;
  }

  async showOverview(problem?: string): Promise<Save | undefined> {
    for (;;) {
      const hint = "Press Enter to save, or choose a line to edit";
      const choice = await pick(this.form.title, hint, this.overview(problem));
      if (choice === "stay") continue;
      if (choice === "discard") this.keep(undefined);
      if (!choice || choice === "discard") return undefined;
      if ("save" in choice) return choice.save;
      if ((await this.edit(choice.question, choice.index, true)) === undefined) return undefined;
    }
  }

  private overview(problem?: string): Row<Choice>[] {
    const { saves, questions, optional = [] } = this.form;
    const rows: Row<Choice>[] = saves.map((save) => ({
      label: `$(check) ${save.label}`,
      description: save.description && asLabel(save.description),
      value: { save },
    }));
    if (problem) rows.push({ label: "$(error) Refused", detail: asLabel(problem), value: "stay" });
    const additions: Row<Choice>[] = [];
    rows.push(separator());
    for (const question of [...questions, ...optional]) {
      const texts = this.answer(question);
      for (const [index, text] of texts.entries()) {
        const label = `$(edit) ${question.label}`;
        rows.push({ label, description: asLabel(text), value: { question, index } });
      }
      if (question.isList || texts.length === 0) {
        const label = `$(add) Add ${question.label.toLowerCase()}`;
        additions.push({ label, value: { question, index: texts.length } });
      }
    }
    const discard: Row<Choice> = { label: "$(trash) Discard what I typed", value: "discard" };
    return [...rows, separator(), ...additions, separator(), discard];
  }

  private answer({ key }: Question): string[] {
    return this.typed[key] ?? this.form.offered?.[key] ?? [];
  }

  private async edit(question: Question, index: number, canGoBack: boolean, problem?: string) {
    const [before, texts] = [this.typed, this.answer(question)];
    // A box holds one line. Text that is left as it was keeps its line breaks.
    const value = oneLine(texts[index] ?? "");
    const onType = (text: string) => {
      const edited = texts.toSpliced(index, 1, text).filter(Boolean);
      this.keep(text === value ? before : { ...before, [question.key]: edited });
    };
    const answer = await ask({
      title: this.form.title,
      prompt: `${question.label}: ${question.hint}`,
      check: index === 0 ? question.check : undefined, // A list's later items may be removed.
      value,
      problem,
      canGoBack,
      onType,
    });
    if (typeof answer === "string") onType(answer);
    return answer;
  }
}
