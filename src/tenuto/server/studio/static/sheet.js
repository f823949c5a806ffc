// The page's text: its words, their marks and curves, the selection, and the word being heard.

import { signsOf } from "./amounts.js";
import { curveOf } from "./curves.js";
import { byId, element } from "./dom.js";
import { report, sentence as asSentence } from "./notices.js";
import { readingOf } from "./readings.js";
import { say } from "./wording.js";

const LONGEST_WORD = 24; // a longer one may be broken across lines

export class Sheet {
  #root = byId("sheet");
  #session;
  #takes;
  #drawn = new Map(); // by block: its reading and its element
  #onScreen = new Set();
  #watcher = new IntersectionObserver((entries) => this.#seen(entries), { root: this.#root });
  #shown = null;

  constructor({ session, takes, player, director }) {
    [this.#session, this.#takes] = [session, takes];
    session.on("page", () => this.#draw());
    session.on("selection", () => this.#showSelection());
    takes.addEventListener("trace", ({ detail }) => this.#drawCurves(detail));
    player.addEventListener("word", () => this.#light(player.word));
    this.#root.addEventListener("pointerdown", (event) => event.pointerType === "touch" || this.#press(event));
    this.#root.addEventListener("click", (event) => event.pointerType === "touch" && this.#press(event));
    this.#root.addEventListener("pointerover", (event) => event.buttons === 1 && this.#extend(event));
    this.#root.addEventListener("dblclick", () => director.hear());
  }

  /** The places of the sentences on screen, from the top. */
  visible() {
    const places = [...this.#onScreen].map(placeOf).filter(({ block }) => this.#isCurrent(block));
    return places.sort((one, other) => one.block - other.block || one.sentence - other.sentence);
  }

  #isCurrent(block) {
    const drawn = this.#drawn.get(block);
    return drawn && drawn.reading === readingOf(this.#session.work, block);
  }

  #draw() {
    const { work, page } = this.#session;
    if (this.#shown !== `${work.id} ${page.start}`) {
      for (const block of this.#drawn.keys()) this.#erase(block);
      this.#shown = `${work.id} ${page.start}`;
      this.#root.scrollTop = 0;
    }
    this.#root.lang = work.whole.language === "zh" ? "zh-Hans" : "en";
    for (const block of this.#drawn.keys()) if (block >= page.stop) this.#erase(block);
    for (let block = page.start; block < page.stop; block += 1) {
      const reading = readingOf(work, block);
      if (this.#isCurrent(block)) continue;
      const node = blockNode(block, reading, work.blocks[block].text);
      this.#root.insertBefore(node, this.#drawn.get(block)?.node ?? null);
      this.#erase(block);
      this.#drawn.set(block, { reading, node });
      for (const each of node.querySelectorAll(".sentence")) this.#watcher.observe(each);
      reading.sentences.forEach((_, sentence) => this.#drawCurves({ block, sentence }));
    }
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

  #drawCurves(place) {
    const words = this.#isCurrent(place.block) && this.#drawn.get(place.block).reading.sentences[place.sentence];
    const trace = words && this.#takes.trace(place);
    for (const word of trace ? words : []) {
      wordNode(place.block, word).replaceChildren(curveOf(word, trace), word.text);
    }
  }

  #showSelection() {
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
    requestAnimationFrame(() => this.#root.matches(":active") || node.scrollIntoView({ block: "nearest" }));
  }

  #light(word) {
    this.#root.querySelector(".lit")?.classList.remove("lit");
    if (!word) return;
    if (!this.#session.shows(word.block)) this.#session.turnTo(word.block).catch(report);
    const node = wordNode(word.block, word);
    node?.classList.add("lit");
    node?.scrollIntoView({ block: "nearest" });
  }

  #press(event) {
    const word = pointedAt(event);
    if (!word || event.button || (event.shiftKey && this.#extend(event))) return;
    this.#session.select({ block: word.block, anchor: word.at, head: word.at });
  }

  #extend(event) {
    const word = pointedAt(event);
    const { selection } = this.#session;
    if (!word || word.block !== selection?.block) return false;
    if (word.at !== selection.head) this.#session.select({ ...selection, head: word.at });
    return true;
  }
}

const wordNode = (block, word) => byId(`word-${block}-${word.at}`);
const placeOf = (node) => ({ block: +node.dataset.block, sentence: +node.dataset.sentence });

function pointedAt(event) {
  const [, block, at] = event.target.closest(".word")?.id.split("-") ?? [];
  return block && { block: +block, at: +at };
}

function blockNode(block, { paragraphs, error, left_out: leftOut = [] }, source) {
  const node = element("div", { class: "block", role: "group" });
  if (error) {
    const fault = `${asSentence(error)}. ${say("mendIt")}`;
    node.append(element("p", { class: "unread" }, source.trimEnd()), element("p", { class: "fault" }, fault));
  }
  for (const { heading, scene, sentences, rest, unspoken } of paragraphs) {
    const paragraph = element("p", {}, ...sentences.map((words) => sentenceNode(block, words)), rest);
    paragraph.classList.toggle("heading", heading);
    paragraph.classList.toggle("scene", scene);
    node.append(paragraph);
    if (unspoken.length) node.append(element("p", { class: "note" }, say("unspoken", unspoken.join("  "))));
  }
  if (leftOut.length) node.append(element("p", { class: "note" }, say("unspoken", leftOut.join("  "))));
  return node;
}

function sentenceNode(block, words) {
  const sentence = element("span", { class: "sentence", "data-block": block, "data-sentence": words[0].sentence });
  for (const [at, word] of words.entries()) {
    const node = element("span", { class: "word", role: "option", id: `word-${block}-${word.at}` }, word.text);
    node.classList.toggle("guessed", word.guessed);
    node.classList.toggle("long", word.text.length > LONGEST_WORD);
    if (word.written) {
      node.classList.add("marked");
      node.title = word.written;
      node.dataset.signs = word.written === words[at - 1]?.written ? "" : signsOf(word.marks);
      node.setAttribute("aria-label", word.text);
    }
    sentence.append(word.gap, node);
  }
  return sentence;
}
