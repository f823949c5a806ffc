// What the server makes of a block: its paragraphs, sentences and words. Each text is asked about once.

import { Recent } from "./recent.js";
import { ask } from "./server.js";

const known = new Recent(20_000);
const numbers = new Map();
const numbered = new WeakMap();

/** The same number for wholes that are alike, as a short key. */
export function numberOf(whole) {
  if (!numbered.has(whole)) {
    const key = JSON.stringify([whole.language, whole.voice, whole.context, whole.lexicon, whole.cast]);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    numbered.set(whole, numbers.get(key));
  }
  return numbered.get(whole);
}

const keyOf = (text, whole) => `${numberOf(whole)} ${text}`;

export const readingOf = (work, index) => work.blocks[index] && known.get(keyOf(work.blocks[index].text, work.whole));

/** A word's `at` and `end` count characters of the block without its marks, so they outlast any change of marks. */
export function remember(text, whole, reading) {
  reading.sentences = reading.paragraphs.flatMap((paragraph) => paragraph.sentences);
  reading.sentences.forEach((words, sentence) => words.forEach((word) => (word.sentence = sentence)));
  reading.words = reading.sentences.flat();
  reading.unmarked = reading.paragraphs.map(({ sentences, rest }) => sentences.flat().map((word) => word.gap + word.text).join("") + rest).join("\n");
  known.set(keyOf(text, whole), reading);
}

export async function read(work, start, stop = start + 1) {
  const { whole } = work;
  const all = work.blocks.slice(start, stop).map((block) => block.text);
  const texts = [...new Set(all)].filter((text) => !known.has(keyOf(text, whole)));
  if (!texts.length) return;
  const readings = await ask("read", { texts, whole });
  texts.forEach((text, index) => remember(text, whole, readings[index]));
}

export const wordsAsText = (words) => words.map((word, at) => (at ? word.gap : "") + word.text).join("");
