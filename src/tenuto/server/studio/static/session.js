// The one owner of the page's state: which work is open, in which view, at which place, and what is selected.
// Everything else follows from those. No view keeps a copy: each draws itself from here on every "change".

import { cutUp, isCut } from "./cutting.js";
import { dismiss } from "./notices.js";
import { pagesOf } from "./pages.js";
import { read, readingOf } from "./readings.js";
import { whenBack } from "./server.js";
import { bookmark } from "./shelf.js";
import { moved, offsetOf, placeAt } from "./steps.js";

const PATIENCE_MS = 1000; // a slow engine may take many seconds over a sound, and a page must not wait for that

export class Session extends EventTarget {
  work = null;
  view = "direct"; // or "text"
  tool = "contents"; // what the side bar shows
  place = { block: 0, inside: 0 };
  jumps = 0; // rises whenever a view should scroll to the place
  selection = null; // a block, and the offsets in it of the `anchor` and `head` words
  failure = null; // why the page cannot be shown
  pending = 0; // tasks that have been asked for and are not yet done
  #seen = {}; // the blocks and the edition to which the place and the selection refer
  #origins = new WeakMap(); // the work and the edition in which each selection was made
  #loading = false;
  #tasks = Promise.resolve();
  #urgent = Promise.resolve();

  on(name, act) {
    this.addEventListener(name, act);
  }

  /** `work` may be null. Fires "open" before "change". */
  open(work) {
    this.work?.close();
    const { offset = 0, view = "direct" } = work ? bookmark(work.id) : {};
    work?.addEventListener("change", () => work === this.work && this.#follow());
    this.#seen = { blocks: work?.blocks, edition: work?.edition };
    Object.assign(this, { work, view, selection: null, tool: "contents", jumps: this.jumps + 1 });
    if (work) this.place = placeAt(work.blocks, offset);
    this.dispatchEvent(new Event("open"));
    this.#act();
  }

  get pages() {
    return this.work ? pagesOf(this.work.blocks) : [];
  }

  get page() {
    return this.pages.findLast((page) => page.start <= this.place.block);
  }

  /** Whether the words of the page can be drawn. */
  get ready() {
    const { work, page } = this;
    if (!work || !isCut(work)) return false;
    for (let block = page.start; block < page.stop; block += 1) if (!readingOf(work, block)) return false;
    return true;
  }

  get reading() {
    return this.selection && readingOf(this.work, this.selection.block);
  }

  get words() {
    return this.wordsOf(this.selection);
  }

  get head() {
    return this.words.at(this.selection?.head < this.selection?.anchor ? 0 : -1);
  }

  wordsOf(selection) {
    if (!selection) return [];
    const [start, last] = [Math.min(selection.anchor, selection.head), Math.max(selection.anchor, selection.head)];
    return readingOf(this.work, selection.block)?.words.filter((word) => word.end > start && word.at <= last) ?? [];
  }

  /** Whether its words may have moved since it was made, as when another tab changes the text. */
  isStale(selection) {
    const { work, edition } = this.#origins.get(selection) ?? {};
    return work !== this.work || edition !== work?.edition;
  }

  shows(block) {
    return this.page.start <= block && block < this.page.stop;
  }

  select(selection) {
    this.selection = selection;
    if (selection) this.place = { block: selection.block, inside: 0 };
    this.#act();
  }

  /** Shows a place, in any view, and selects there if `selection` is given. */
  goTo({ block, inside = 0 }, { view = this.view, selection } = {}) {
    Object.assign(this, { view, jumps: this.jumps + 1 });
    this.place = { block: Math.min(block, this.work.blocks.length - 1), inside };
    if (selection !== undefined) this.selection = selection;
    if (this.selection && (view === "text" || !this.shows(this.selection.block))) this.selection = null;
    this.#act();
  }

  /** Goes to a line and a column, counted from 1 as the server's messages do, of the text from the block `first` on. */
  goToLine({ line, column }, first = 0) {
    const { blocks, text } = this.work;
    let offset = offsetOf(blocks, { block: first });
    for (let count = 1; count < line && text.includes("\n", offset); count += 1) offset = text.indexOf("\n", offset) + 1;
    offset += [...text.slice(offset, offset + 2 * column)].slice(0, column - 1).join("").length;
    this.goTo(placeAt(blocks, offset), { view: "text" });
  }

  /** Notes where the reader has come to on the same page. Nothing needs drawing. */
  rest(place) {
    if (this.shows(place.block)) this.place = place;
    this.#keepPlace();
  }

  use(tool) {
    this.tool = tool;
    if (tool === "contents" || this.view === "direct") this.#act();
    else this.goTo(this.place, { view: "direct" });
  }

  /** Runs `task` once those before it are done, so that changes reach the text in the order in which they were asked for. */
  queue(task) {
    const { work } = this;
    const done = this.#tasks.then(() => (work === this.work ? task(work) : undefined));
    this.#tasks = done.catch(() => {}).then(() => ((this.pending -= 1), this.refresh()));
    this.pending += 1;
    this.refresh();
    return done;
  }

  settled() {
    return this.#tasks;
  }

  /** Keeps work that can wait off the server until `promise` has settled, or has taken too long. */
  giveWayTo(promise) {
    const overdue = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    this.#urgent = Promise.allSettled([this.#urgent, Promise.race([promise, overdue])]).then(() => {});
  }

  async quiet() {
    for (let awaited; awaited !== this.#urgent; ) await (awaited = this.#urgent);
  }

  /** Has every view draw itself. */
  refresh() {
    this.dispatchEvent(new Event("change"));
    this.#load();
  }

  /** After anything that the user did, which makes an earlier failure old news. */
  #act() {
    dismiss();
    this.failure = null;
    if (this.selection) this.#origins.set(this.selection, { work: this.work, edition: this.work.edition });
    this.#keepPlace();
    this.refresh();
  }

  #follow() {
    const { blocks, edition } = this.work;
    const isChanged = blocks !== this.#seen.blocks;
    this.place = moved(this.place, this.#seen.blocks, blocks);
    if (edition !== this.#seen.edition) this.selection = null;
    this.#seen = { blocks, edition };
    if (isChanged) this.#act();
    else this.refresh();
  }

  #keepPlace() {
    if (this.work) bookmark(this.work.id, { offset: offsetOf(this.work.blocks, this.place), view: this.view });
  }

  async #load() {
    const isWanted = () => this.work && this.view === "direct" && !this.failure && !this.ready;
    if (this.#loading || !isWanted()) return;
    this.#loading = true;
    while (isWanted()) {
      const { work } = this;
      try {
        await cutUp(work, isWanted);
        await this.quiet();
        if (work === this.work && isCut(work)) await read(work, this.page.start, this.page.stop);
      } catch (error) {
        if (work === this.work) this.failure = error;
        if (error.offline) whenBack().then(() => this.failure === error && ((this.failure = null), this.refresh()));
      }
    }
    this.#loading = false;
    this.refresh();
  }
}
