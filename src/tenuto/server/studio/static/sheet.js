// The page's text: its words, their marks and curves, the selection, and the word being heard.

import { curveOf } from "./curves.js";
import { byId, onChange } from "./dom.js";
import { sentence as asSentence } from "./notices.js";
import { blockNode } from "./paragraphs.js";
import { readingOf } from "./readings.js";

export class Sheet {
  #root = byId("sheet");
  #session;
  #takes;
  #player;
  #drawn = new Map(); // by block: its reading and its element
  #onScreen = new Set();
  #watcher = new IntersectionObserver((entries) => this.#seen(entries), { root: this.#root });
  #following = true; // whether the word being heard is kept in view
  #dragging = false;
  #emptied = 0; // how often it has been drawn afresh

  constructor({ session, takes, player, director }) {
    [this.#session, this.#takes, this.#player] = [session, takes, player];
    const root = this.#root;
    session.on("change", () => this.#draw());
    takes.addEventListener("trace", ({ detail }) => this.#drawCurves(detail));
    player.addEventListener("word", () => this.#light(player.word));
    root.addEventListener("pointerdown", (event) => {
      // A finger scrolls, unless it starts on the selection.
      this.#dragging = Boolean(event.target.closest(event.pointerType === "touch" ? "[aria-selected]" : ".word"));
      if (event.pointerType !== "touch") this.#press(event);
      root.onclick = event.pointerType === "touch" ? (tap) => this.#press(tap) : null;
    });
    root.addEventListener("pointermove", ({ buttons, clientX, clientY }) => {
      if (this.#dragging && buttons === 1) this.#extend(document.elementFromPoint(clientX, clientY));
    });
    root.addEventListener("touchmove", (event) => this.#dragging && event.preventDefault(), { passive: false });
    root.addEventListener("dblclick", (event) => wordAt(event.target) && director.hear());
    root.addEventListener("scrollend", () => this.#rest());
    byId("mend").addEventListener("click", () => session.goToLine(session.failure.place));
  }

  /** The places of the sentences on screen, from the top. */
  visible() {
    const places = [...this.#onScreen].map(placeOf).filter(({ block }) => this.#isCurrent(block));
    return places.sort((one, other) => one.block - other.block || one.sentence - other.sentence);
  }

  pointedAt() {
    const node = this.#root.querySelector(".sentence:hover");
    return node && this.#isCurrent(+node.dataset.block) ? placeOf(node) : null;
  }

  #isCurrent(block) {
    const drawn = this.#drawn.get(block);
    return drawn && drawn.reading === readingOf(this.#session.work, block);
  }

  #draw() {
    const { work, page, view, ready, failure, jumps, selection, reading } = this.#session;
    const isShown = Boolean(work) && view === "direct";
    this.#root.hidden = !isShown;
    this.#root.setAttribute("aria-busy", isShown && !ready && !failure);
    byId("waiting").hidden = !isShown || ready;
    byId("waiting").classList.toggle("failed", Boolean(failure));
    byId("failure").textContent = asSentence(failure?.message ?? "");
    byId("mend").hidden = !failure?.place;
    // While new readings are on their way, the old ones stay only if they are of the same words.
    this.#clear(work, work?.edition, page?.start, isShown, failure);
    if (!isShown || !ready) return;
    this.#root.lang = work.whole.language === "zh" ? "zh-Hans" : "en";
    for (let block = page.start; block < page.stop; block += 1) if (!this.#isCurrent(block)) this.#drawBlock(block);
    this.#scroll(jumps, this.#emptied);
    this.#showSelection(selection, reading, this.#emptied);
  }

  #clear = onChange(() => {
    for (const block of this.#drawn.keys()) this.#erase(block);
    this.#emptied += 1;
  });

  #scroll = onChange(() => {
    const { place, page, head } = this.#session;
    if (head && this.#isInView(wordNode(place.block, head))) return;
    if (head) wordNode(place.block, head)?.scrollIntoView({ block: "center" });
    else if (place.block === page.start) this.#root.scrollTop = 0;
    else this.#drawn.get(place.block).node.scrollIntoView({ block: "start" });
  });

  #drawBlock(block) {
    const session = this.#session;
    const reading = readingOf(session.work, block);
    const node = blockNode(session, block, reading);
    this.#root.insertBefore(node, this.#drawn.get(block)?.node ?? null);
    this.#erase(block);
    this.#drawn.set(block, { reading, node });
    for (const each of node.querySelectorAll(".sentence")) this.#watcher.observe(each);
    reading.sentences.forEach((_, sentence) => this.#drawCurves({ block, sentence }));
  }

  #erase(block) {
    const node = this.#drawn.get(block)?.node;
    for (const each of node?.querySelectorAll(".sentence") ?? []) {
      this.#watcher.unobserve(each);
      this.#onScreen.delete(each);
    }
    node?.remove();
    this.#drawn.delete(block);
  }

  #seen(entries) {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.isConnected) this.#onScreen.add(target);
      else this.#onScreen.delete(target);
    }
  }

  #rest() {
    const { top } = this.#root.getBoundingClientRect();
    const first = [...this.#root.children].find((node) => node.getBoundingClientRect().top >= top || node.getBoundingClientRect().bottom > top + 150);
    const { selection, head } = this.#session;
    if (first && !(head && this.#isInView(wordNode(selection.block, head)))) this.#session.rest({ block: +first.dataset.block, inside: 0 });
  }

  #isInView(node) {
    const [own, view] = [node, this.#root].map((each) => each?.getBoundingClientRect());
    return Boolean(own) && own.bottom > view.top && own.top < view.bottom;
  }

  #drawCurves(place) {
    const words = this.#isCurrent(place.block) && this.#drawn.get(place.block).reading.sentences[place.sentence];
    const trace = words && this.#takes.trace(place);
    for (const word of trace ? words : []) {
      const node = wordNode(place.block, word);
      node.querySelector(".curve")?.remove();
      node.prepend(curveOf(word, trace));
    }
  }

  #showSelection = onChange(() => {
    const { selection, words, head } = this.#session;
    for (const node of this.#root.querySelectorAll("[aria-selected]")) {
      node.removeAttribute("aria-selected");
      node.classList.remove("head");
    }
    this.#root.removeAttribute("aria-activedescendant");
    if (!head || !this.#isCurrent(selection.block)) return;
    for (const word of words) wordNode(selection.block, word).setAttribute("aria-selected", "true");
    const node = wordNode(selection.block, head);
    node.classList.add("head");
    this.#root.setAttribute("aria-activedescendant", node.id);
    // After the stage has taken its room, and not under a pointer that is choosing words.
    requestAnimationFrame(() => (this.#dragging && this.#root.matches(":active")) || node.scrollIntoView({ block: "nearest" }));
  });

  /** The page follows the voice only while the word being heard is in view, so a reader can scroll away and back. */
  #light(word) {
    const last = this.#root.querySelector(".lit");
    if (last || !word) this.#following = !word || this.#isInView(last);
    last?.classList.remove("lit");
    if (!word) return;
    if (this.#following && this.#player.continuous && !this.#session.shows(word.block)) this.#session.goTo(word);
    const node = wordNode(word.block, word);
    node?.classList.add("lit");
    if (this.#following) node?.scrollIntoView({ block: "nearest" });
  }

  #press(event) {
    const session = this.#session;
    if (event.button || event.target.closest("button") || (event.shiftKey && this.#extend(event.target))) return;
    const word = wordAt(event.target);
    const isOnScrollBar = event.target === this.#root && event.offsetX >= this.#root.clientWidth;
    if (!word) return isOnScrollBar || session.select(null);
    session.select({ block: word.block, anchor: word.at, head: word.at });
    if (!this.#player.playing || !session.head) return;
    const place = { ...word, sentence: session.head.sentence };
    this.#player.play(place, this.#player.continuous ? undefined : place);
  }

  #extend(target) {
    const word = wordAt(target);
    const { selection } = this.#session;
    if (!word || word.block !== selection?.block) return false;
    if (word.at !== selection.head) this.#session.select({ ...selection, head: word.at });
    return true;
  }
}

const wordNode = (block, word) => byId(`word-${block}-${word.at}`);
const placeOf = (node) => ({ block: +node.dataset.block, sentence: +node.dataset.sentence });

function wordAt(target) {
  const [, block, at] = target?.closest(".word")?.id.split("-") ?? [];
  return block && { block: +block, at: +at };
}
