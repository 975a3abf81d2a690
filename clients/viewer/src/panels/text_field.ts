import { h, setText } from "../base/dom.js";

/** What was typed, or why it cannot be used. */
export type Reading<Value> = { value: Value } | { problem: string };

export interface Syntax<Value> {
  read(text: string): Reading<Value>;
  write(value: Value): string;
}

/**
 * A value that is edited as text. What has been typed and not yet entered is a draft: Enter or
 * leaving the field enters it, Escape drops it, and one that cannot be used stays, with the reason.
 */
export class TextField<Value> {
  readonly input: HTMLInputElement;
  readonly message = h("small", { className: "problem", role: "alert" });
  /** The room's value, as text. */
  private present = "";
  /** The text that the draft started from. */
  private base = "";
  private problem = "";

  constructor(
    ariaLabel: string,
    private readonly syntax: Syntax<Value>,
    private readonly set: (value: Value) => void,
  ) {
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;
    const input = h("input", { type: "text", ariaLabel, ...plain });
    this.input = input;
    input.addEventListener("input", () => this.complain(""));
    // A field also gets this event when the whole window is left, perhaps in the middle of a word.
    input.addEventListener("blur", () => document.activeElement === input || this.enter());
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.enter();
      if (event.key !== "Escape" || !this.hasDraft) return;
      event.stopPropagation();
      this.dropDraft();
    });
  }

  show(value: Value): void {
    this.present = this.syntax.write(value);
    if (this.hasDraft) this.complain(this.problem);
    else this.dropDraft();
  }

  /** Returns false if there is a draft that cannot be used. */
  enter(): boolean {
    if (!this.hasDraft) {
      this.dropDraft();
      return true;
    }
    const reading = this.syntax.read(this.input.value);
    if ("problem" in reading) {
      this.complain(reading.problem);
      return false;
    }
    this.base = this.input.value;
    this.set(reading.value);
    return true;
  }

  dropDraft(): void {
    // Writing the same text again would move the caret.
    if (this.input.value !== this.present) this.input.value = this.present;
    this.base = this.present;
    this.complain("");
  }

  private get hasDraft(): boolean {
    return this.input.value !== this.base;
  }

  private complain(problem: string): void {
    const present = this.present || "empty";
    const news = this.base === this.present ? "" : `Somebody else has made this ${present}.`;
    this.problem = problem;
    this.input.ariaInvalid = `${problem !== ""}`;
    setText(this.message, problem ? `${problem} It is still ${present}.` : news);
  }
}
