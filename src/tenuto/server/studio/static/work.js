// The document: marked text cut into blocks, with its history. It keeps itself saved, and in step with other tabs.
// A `raw` block is text that was typed, and that the server has yet to cut up.

import { report } from "./notices.js";
import * as shelf from "./shelf.js";
import { applied, difference, haveSameText, textOf } from "./steps.js";
import { say } from "./wording.js";

const MOST_UNDOS = 500;
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** Fires "change" when anything about it has changed. */
export class Work extends EventTarget {
  saving = "saved"; // or "saving"; "unsaved" after a failure; "deleted" if another tab did that
  edition = 0; // rises when words may have moved, which a change of marks or of settings never does
  #record; // never changed in place, so a save in progress is not disturbed
  #dirty = false;
  #stopWatching = shelf.watch((id) => id === this.id && this.#catchUp().catch(report));

  constructor(record) {
    super();
    this.#record = record;
  }

  static create({ name, blocks, whole, cover }) {
    const work = new Work({ id: newId(), revision: 0, name, blocks, whole, cover, undos: [], redos: [] });
    work.save();
    return work;
  }

  static async load(id) {
    const record = await shelf.get(id);
    if (!record) throw new Error(say("gone"));
    return new Work(record);
  }

  get id() { return this.#record.id; }
  get name() { return this.#record.name; }
  get blocks() { return this.#record.blocks; }
  get whole() { return this.#record.whole; }
  get cover() { return this.#record.cover; }
  get text() { return textOf(this.blocks); }
  get canUndo() { return this.#record.undos.length > 0; }
  get canRedo() { return this.#record.redos.length > 0; }

  /** Changes that share a `group` are undone together. `marks` says that no word has moved. */
  change(blocks, { whole = this.whole, selection = null, group = null, marks = false } = {}) {
    let { undos, blocks: before, whole: wholeBefore } = this.#record;
    if (haveSameText(before, blocks)) return;
    if (group && undos.at(-1)?.group === group) {
      [before, wholeBefore] = [applied(before, undos.at(-1)), undos.at(-1).whole];
      undos = undos.slice(0, -1);
    }
    const undo = { ...difference(blocks, before), whole: wholeBefore, selection, group, marks };
    this.#become({ blocks, whole, undos: [...undos, undo].slice(-MOST_UNDOS), redos: [] }, marks);
    this.save();
  }

  /** The same text in other blocks. It is not saved, or a tab that only looks on would compete with one that types. */
  reshape(blocks, whole) {
    const { undos, redos } = this.#record;
    const rebased = (steps) =>
      steps.length ? steps.with(-1, { ...steps.at(-1), ...difference(blocks, applied(this.blocks, steps.at(-1))) }) : steps;
    this.#become({ blocks, whole, undos: rebased(undos), redos: rebased(redos) });
  }

  /** Each gives the step that it took. */
  undo() { return this.#step("undos", "redos"); }
  redo() { return this.#step("redos", "undos"); }

  rename(name) {
    this.#become({ name }, true);
    return this.save();
  }

  close() {
    this.#stopWatching();
  }

  async save() {
    this.#dirty = true;
    if (this.saving === "saving") return;
    this.#announce("saving");
    try {
      while (this.#dirty) {
        this.#dirty = false;
        if (await shelf.put(this.#record)) {
          this.#record = { ...this.#record, revision: this.#record.revision + 1 };
        } else {
          this.#record = { ...this.#record, id: newId(), revision: 0, name: say("copy", this.name) };
          this.#dirty = true;
          report(new Error(say("forked", this.name)));
        }
      }
      this.#announce("saved");
    } catch {
      this.#announce("unsaved");
    }
  }

  #step(from, to) {
    const record = this.#record;
    const step = record[from].at(-1);
    if (!step) return undefined;
    const blocks = applied(record.blocks, step);
    const back = { ...step, ...difference(blocks, record.blocks), whole: record.whole, group: null };
    this.#become({ blocks, whole: step.whole, [from]: record[from].slice(0, -1), [to]: [...record[to], back] }, step.marks);
    this.save();
    return step;
  }

  #become(fields, keepsWords = false) {
    this.#record = { ...this.#record, ...fields };
    if (!keepsWords) this.edition += 1;
    this.dispatchEvent(new Event("change"));
  }

  #announce(saving) {
    this.saving = saving;
    this.dispatchEvent(new Event("change"));
  }

  async #catchUp() {
    const record = await shelf.get(this.id);
    if (this.saving !== "saved" && this.saving !== "deleted") return;
    if (!record) return this.#announce("deleted");
    if (record.id !== this.id || record.revision <= this.#record.revision) return;
    this.saving = "saved";
    this.#become(record);
  }
}
