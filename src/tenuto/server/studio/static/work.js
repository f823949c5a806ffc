// The document: marked text cut into blocks, with its history. It keeps itself saved, and in step with other tabs.

import { report } from "./notices.js";
import * as shelf from "./shelf.js";
import { say } from "./wording.js";

const MOST_UNDOS = 500;
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const alike = (one, other) => one.text === other.text && one.title === other.title && one.raw === other.raw;

/** Fires "change" when the text has changed, and "save" when `saving` or `id` has. */
export class Work extends EventTarget {
  saving = "saved"; // or "saving", or "unsaved" after a failure
  #record; // never changed in place, so a save in progress is not disturbed
  #dirty = false;
  #tabs = new BroadcastChannel("tenuto-studio");

  constructor(record) {
    super();
    this.#record = record;
    this.#tabs.onmessage = ({ data }) => data === this.id && this.#catchUp();
  }

  static create({ name, blocks, whole, cover, left_out: leftOut }) {
    const work = new Work({ id: newId(), revision: 0, name, blocks, whole, cover, leftOut, undos: [], redos: [] });
    work.#save();
    return work;
  }

  get id() { return this.#record.id; }
  get name() { return this.#record.name; }
  get blocks() { return this.#record.blocks; }
  get whole() { return this.#record.whole; }
  get cover() { return this.#record.cover; }
  get leftOut() { return this.#record.leftOut; }
  get text() { return this.blocks.map((block) => block.text).join(""); }
  get canUndo() { return this.#record.undos.length > 0; }
  get canRedo() { return this.#record.redos.length > 0; }

  /** Changes that share a `group` are undone together. */
  change(blocks, { whole = this.whole, selection = null, group = null } = {}) {
    let { undos } = this.#record;
    let old = this.#record;
    if (group && undos.at(-1)?.group === group) {
      old = applied(old, undos.at(-1));
      undos = undos.slice(0, -1);
    }
    const undo = { ...difference(blocks, old.blocks), whole: old.whole, selection, group };
    if (undo.count || undo.blocks.length) undos = [...undos, undo].slice(-MOST_UNDOS);
    else if (old === this.#record) return;
    this.#become({ ...this.#record, blocks, whole, undos, redos: [] });
  }

  /** Each gives the step that it took. */
  undo() { return this.#step("undos", "redos"); }
  redo() { return this.#step("redos", "undos"); }

  #step(from, to) {
    const record = this.#record;
    const step = record[from].at(-1);
    if (!step) return undefined;
    const blocks = record.blocks.slice(step.at, step.at + step.count);
    const back = { ...step, count: step.blocks.length, blocks, whole: record.whole, group: null };
    this.#become({ ...applied(record, step), [from]: record[from].slice(0, -1), [to]: [...record[to], back] });
    return step;
  }

  close() {
    this.#tabs.onmessage = null;
  }

  #become(record) {
    this.#record = record;
    this.#save();
    this.dispatchEvent(new Event("change"));
  }

  async #save() {
    this.#dirty = true;
    if (this.saving === "saving") return;
    this.#announce("saving");
    try {
      while (this.#dirty) {
        this.#dirty = false;
        if (await shelf.put(this.#record)) {
          this.#record = { ...this.#record, revision: this.#record.revision + 1 };
          this.#tabs.postMessage(this.id);
        } else {
          this.#record = { ...this.#record, id: newId(), revision: 0, name: say("copy", this.name) };
          this.#dirty = true;
          report(new Error(say("forked", this.name)));
        }
      }
      this.#announce("saved");
    } catch (error) {
      this.#announce("unsaved");
      report(new Error(say("notKept", error.name)));
    }
  }

  #announce(saving) {
    this.saving = saving;
    this.dispatchEvent(new Event("save"));
  }

  async #catchUp() {
    const record = await shelf.get(this.id);
    if (this.saving !== "saved" || record?.id !== this.id || record.revision <= this.#record.revision) return;
    this.#record = record;
    this.dispatchEvent(new Event("change"));
  }
}

/** The step that turns `from` into `to`. */
function difference(from, to) {
  const most = Math.min(from.length, to.length);
  let head = 0;
  let tail = 0;
  while (head < most && alike(from[head], to[head])) head += 1;
  while (head + tail < most && alike(from.at(-1 - tail), to.at(-1 - tail))) tail += 1;
  return { at: head, count: from.length - head - tail, blocks: to.slice(head, to.length - tail) };
}

export const spliced = (list, at, count, items) => [...list.slice(0, at), ...items, ...list.slice(at + count)];

const applied = (record, { at, count, blocks, whole }) => ({
  ...record,
  blocks: spliced(record.blocks, at, count, blocks),
  whole,
});
