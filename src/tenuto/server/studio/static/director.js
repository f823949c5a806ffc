// Sends edits to the server, which writes them into the text, and then plays what they changed.

import { AMOUNTS, amountOf, snapped } from "./amounts.js";
import { cutUp } from "./cutting.js";
import { dismiss, report } from "./notices.js";
import { read, readingOf, remember } from "./readings.js";
import { ask } from "./server.js";
import { say } from "./wording.js";

const HURRY_MS = 300; // edits closer than this, as from a held key, are heard once at the end
const NOTATIONS = ["say", "ipa", "pinyin"];

export const notationOf = (word) => NOTATIONS.find((name) => name in word.marks);

/** Each edit resolves to whether it was applied. It acts on the selection, unless it is given another. */
export class Director {
  #lastEdit = -Infinity;
  #session;
  #player;
  #takes;
  #waiting = []; // the first is with the server
  #hearing = 0;

  constructor(session, player, takes) {
    [this.#session, this.#player, this.#takes] = [session, player, takes];
  }

  get idle() {
    return !this.#waiting.length && !this.#hearing;
  }

  get saving() {
    return this.#waiting.length > 0;
  }

  /** Counts an amount that is still on its way. */
  amount(name) {
    const { selection, words } = this.#session;
    const edit = this.#waiting.findLast((each) => each.name === name && each.selection === selection);
    return edit?.value === undefined ? amountOf(name, words) : edit.value;
  }

  naturalPause(selection = this.#session.selection) {
    const word = this.#session.wordsOf(selection).at(-1);
    return word && this.#takes.naturalPause({ block: selection.block, sentence: word.sentence }, word);
  }

  nudge(name, steps) {
    return this.#mark({ name, steps, selection: this.#session.selection });
  }

  set(name, value, selection = this.#session.selection) {
    return this.#mark({ name, value, steps: 0, selection });
  }

  clear() {
    return this.#edit({}, (work, edit) => this.#marked(work, edit.selection, "clear"));
  }

  instruct(instruction) {
    return this.#edit({}, (work, edit) => this.#marked(work, edit.selection, "instruct", { instruction }));
  }

  /** The narrator's voice, or a speaker's. */
  cast(voice, speaker = "") {
    return this.#edit({ isWide: true, isSilent: Boolean(speaker) }, (work) => settled(work, "voice", { voice, speaker }));
  }

  /** Gives the selection's line to a speaker, who joins the cast if they are new. */
  giveTo(speaker) {
    return this.#edit({}, async (work, { selection }) => {
      const changed = await this.#marked(work, selection, "mark", { name: "speaker", value: speaker });
      const isKnown = !speaker || work.whole.cast.some(([name]) => name.toLowerCase() === speaker.toLowerCase());
      return isKnown ? changed : settled(changed, "voice", { voice: "", speaker });
    });
  }

  /** An entry in the lexicon; with no `sound`, its removal. Words at `selection` lose the pronunciation that would hide it. */
  enter(word, notation, sound, selection = null) {
    return this.#edit({ selection, isWide: true }, async (work) => {
      const given = this.#session.wordsOf(selection).map(notationOf).find(Boolean);
      const bare = given ? await this.#marked(work, selection, "mark", { name: given, value: null }) : work;
      return settled(bare, "lexicon", { word, notation, sound });
    });
  }

  /** Has the server rewrite any blocks of the whole work. Its answer says whether that `moves` any words. */
  rewrite(path, fields) {
    const { edition } = this.#session.work;
    return this.#session.queue(async (work) => {
      if (work.edition !== edition) throw new Error(say("overtaken")); // `fields` may count things that have moved
      await cutUp(work);
      const { blocks, whole } = work;
      const { texts, settings, moves } = await ask(path, { texts: blocks.map((block) => block.text), whole, ...fields });
      if (work.blocks !== blocks) throw new Error(say("overtaken"));
      const changed = blocks.map((block, at) => (at in texts ? { ...block, text: texts[at], raw: moves } : block));
      work.change(changed, { whole: { ...whole, ...settings }, marks: !moves });
    });
  }

  /** With `through`, a selection that ends its sentence is followed by its pause and the next sentence. */
  async hear({ through = false, selection = this.#session.selection } = {}) {
    const { work } = this.#session;
    if (!selection) return;
    await read(work, selection.block);
    const words = work === this.#session.work ? this.#session.wordsOf(selection) : [];
    if (!words.length) return;
    const { block } = selection;
    const { sentences } = readingOf(work, block);
    let to = { block, sentence: words.at(-1).sentence };
    if (through && sentences[to.sentence].at(-1) === words.at(-1)) {
      to = to.sentence + 1 < sentences.length ? { block, sentence: to.sentence + 1 } : { block: block + 1, sentence: 0 };
    }
    await this.#player.play({ block, sentence: words[0].sentence }, to);
  }

  /** `direction` is "undo" or "redo". */
  travel(direction) {
    const session = this.#session;
    return session.queue((work) => {
      const { promise, resolve } = Promise.withResolvers();
      session.giveWayTo(promise);
      const step = work[direction]();
      const selection = session.view === "direct" ? step?.selection : null;
      if (step) this.#player.stop();
      if (step?.selection || (step && !step.marks && !session.shows(step.at))) {
        session.goTo({ block: step.selection?.block ?? step.at }, { selection: selection ?? null });
      }
      resolve(selection && this.hear({ through: true }).catch(report));
    });
  }

  /** Amounts that have not yet been sent are joined, so a held key never builds a backlog. */
  #mark(edit) {
    const unsent = this.#waiting.slice(1).at(-1);
    if (unsent?.name !== edit.name || unsent.selection !== edit.selection) {
      return this.#edit(edit, async (work, own) => {
        const value = own.steps ? await this.#nudged(own) : own.value;
        return value === undefined ? work : this.#marked(work, own.selection, "mark", { name: own.name, value });
      });
    }
    Object.assign(unsent, edit.steps ? { steps: unsent.steps + edit.steps } : edit);
    this.#lastEdit = performance.now();
    return unsent.done;
  }

  /** A pause's steps start from the natural one, and a step back to that takes the mark away. */
  async #nudged({ name, value, steps, selection }) {
    const words = this.#session.wordsOf(selection);
    let from = value === undefined ? amountOf(name, words) : value;
    if (from === null && this.naturalPause(selection) === undefined) {
      await this.#takes.make({ block: selection.block, sentence: words.at(-1).sentence, at: words.at(-1).at });
    }
    const natural = name === "pause" ? snapped(name, this.naturalPause(selection) ?? NaN) : NaN;
    from ??= natural || 0;
    const to = snapped(name, from + steps * AMOUNTS[name].key);
    if (value === undefined && (to - from) * steps <= 0) return undefined;
    return to === natural ? null : to;
  }

  /** `change` resolves to the new blocks and whole. An edit that `isWide` needs no selection. */
  #edit(fields, change) {
    const session = this.#session;
    const edit = Object.assign(fields, { selection: session.selection, ...fields });
    const isStale = () => edit.selection && session.isStale(edit.selection);
    if (isStale()) return report(new Error(say("overtaken"))), Promise.resolve(false);
    if (!session.work || !(edit.isWide || session.wordsOf(edit.selection).length)) return Promise.resolve(false);
    const isHurried = performance.now() - this.#lastEdit < HURRY_MS;
    this.#lastEdit = performance.now();
    this.#stopHearing();
    this.#player.wake();
    dismiss();
    this.#waiting.push(edit);
    const applied = session.queue(async (work) => {
      if (isStale()) throw new Error(say("overtaken"));
      if (edit.selection) await read(work, edit.selection.block);
      else await cutUp(work);
      const { blocks } = work;
      const changed = await change(work, edit);
      if (work.blocks !== blocks) throw new Error(say("overtaken"));
      work.change(changed.blocks, { whole: changed.whole, selection: edit.selection, marks: true });
      return true;
    });
    edit.done = applied.catch(report).then((isApplied) => {
      this.#waiting.shift();
      session.refresh();
      return Boolean(isApplied);
    });
    const hear = () => this.hear({ through: edit.name === "pause", selection: edit.selection }).catch(report);
    session.giveWayTo(
      edit.done.then((isApplied) => {
        if (!isApplied || edit.isSilent || this.#waiting.length || session.view !== "direct") return undefined;
        if (!isHurried) return hear();
        this.#hearing = setTimeout(() => (this.#stopHearing(), hear()), HURRY_MS);
      }),
    );
    session.refresh();
    return edit.done;
  }

  async #marked({ blocks, whole }, selection, path, fields) {
    const words = this.#session.wordsOf(selection);
    const block = blocks[selection.block];
    if (!words.length) throw new Error(say("overtaken"));
    this.#takes.abortAllBut(null);
    const { text, reading } = await ask(path, { text: block.text, whole, start: words[0].at, end: words.at(-1).end, ...fields });
    remember(text, whole, reading);
    return { blocks: blocks.with(selection.block, { ...block, text }), whole };
  }

  #stopHearing() {
    clearTimeout(this.#hearing);
    this.#hearing = 0;
    this.#player.stop();
  }
}

/** With a change to the settings, which are in the front matter of the first block. */
async function settled({ blocks, whole }, path, fields) {
  const { text, settings } = await ask(path, { text: blocks[0].text, ...fields });
  return { blocks: blocks.with(0, { ...blocks[0], text }), whole: { ...whole, ...settings } };
}
