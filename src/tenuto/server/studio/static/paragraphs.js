// A block's reading as elements.

import { signsOf } from "./amounts.js";
import { button, element } from "./dom.js";
import { sentence as asSentence } from "./notices.js";
import { refusalOf } from "./server.js";
import { say } from "./wording.js";

const LONGEST_WORD = 24; // a longer one may be broken across lines
const GOLDEN_ANGLE = 137.5; // keeps the colours of neighbours in the cast apart

/** Colours a node as a speaker. One who is not in the cast is grey. */
export function coloured(node, speaker, { cast }) {
  const at = cast.findIndex(([name]) => name.toLowerCase() === speaker.toLowerCase());
  node.classList.add("coloured");
  node.style.setProperty("--hue", 265 + at * GOLDEN_ANGLE);
  node.style.setProperty("--chroma", at < 0 ? 0 : 1);
  return node;
}

export function blockNode(session, block, { paragraphs, error, left_out: leftOut = [] }) {
  const node = element("div", { class: "block", role: "group", "data-block": block });
  const { blocks, whole } = session.work;
  if (error) {
    const { message, place } = refusalOf({ message: error });
    const mend = button({}, () => session.goToLine(place ?? { line: 1, column: 1 }, block), say("mend"));
    const fault = element("p", { class: "fault with-action" }, element("span", {}, asSentence(message)), mend);
    node.append(element("p", { class: "unread" }, blocks[block].text.trimEnd()), fault);
  }
  for (const { heading, scene, sentences, rest, unspoken } of paragraphs) {
    const spoken = sentences.map((words, at) => sentenceNode(block, words, sentences[at - 1]?.at(-1), whole));
    const paragraph = element("p", {}, ...spoken, rest);
    paragraph.classList.toggle("heading", heading);
    paragraph.classList.toggle("scene", scene);
    const names = [...paragraph.querySelectorAll("[data-speaker]")];
    const repeats = names.filter((each, at) => each.dataset.speaker === names[at - 1]?.dataset.speaker);
    for (const each of repeats) delete each.dataset.speaker;
    node.append(paragraph);
    if (unspoken.length) node.append(element("p", { class: "note" }, say("unspoken", unspoken.join("  "))));
  }
  if (leftOut.length) {
    const note = say("unspoken", leftOut.join(" · ").slice(0, 300));
    node.append(button({ class: "note", tabindex: -1 }, () => session.use("left-out"), note));
  }
  return node;
}

/** `last` is the word before it in its paragraph. */
function sentenceNode(block, words, last, whole) {
  const sentence = element("span", { class: "sentence", "data-block": block, "data-sentence": words[0].sentence });
  let line = sentence;
  for (const [at, word] of words.entries()) {
    const node = element("span", { class: "word", role: "option", id: `word-${block}-${word.at}` }, word.text);
    node.classList.toggle("guessed", word.guessed);
    node.classList.toggle("long", word.text.length > LONGEST_WORD);
    if (word.written) {
      node.classList.add("marked");
      node.title = word.written;
      node.dataset.signs = word.written === words[at - 1]?.written ? "" : signsOf(word.marks);
    }
    if (word.written || word.speaker) node.setAttribute("aria-label", word.text);
    const goesOn = word.speaker === (words[at - 1] ?? last)?.speaker;
    if (word.speaker && !goesOn) node.dataset.speaker = word.speaker;
    if (!goesOn) sentence.append(word.gap);
    if (!goesOn || !at) line = word.speaker ? sentence.appendChild(coloured(element("span", { class: "line" }), word.speaker, whole)) : sentence;
    line.append(goesOn ? word.gap : "", node);
  }
  return sentence;
}
