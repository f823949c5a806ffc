// The marks that are amounts. Their ranges and steps are those of their sliders.

import { byId } from "./dom.js";
import { say } from "./wording.js";

const signed = (value) => (value > 0 ? `+${value}` : `${value}`.replace("-", "−"));
const tidy = (value) => Number(value.toFixed(2));
const semitones = (value) => say("semitones", signed(tidy(value)));
const times = (value) => `${tidy(value)}×`;

export const AMOUNTS = {
  pitch: { plain: 0, key: 1, signs: "↘↗", shown: semitones },
  length: { plain: 1, key: 0.1, signs: "←→", shown: times },
  volume: { plain: 0, key: 1, signs: "↓↑", shown: (value) => `${signed(tidy(value))} dB` },
  // A pause of nothing is a mark too. With none, a word has its natural pause.
  pause: { plain: null, key: 0.15, atEnd: true, signs: "‖‖", shown: (value) => `${Math.round(value * 100) * 10} ms` },
  rate: { plain: 1, signs: "«»", shown: times },
  emphasis: { plain: 0, signs: "◦•", shown: (value) => signed(tidy(value)) },
  contour: { plain: 0, atEnd: true, signs: "⤵⤴", shown: semitones },
  whisper: { plain: 0, signs: "∿∿", shown: (value) => `${Math.round(value * 100)}%` },
};

export const amountOf = (name, words) => words.at(AMOUNTS[name].atEnd ? -1 : 0)?.marks[name] ?? AMOUNTS[name].plain;

export function snapped(name, value) {
  const { min, max, step } = byId(name);
  return tidy(Math.min(Math.max(Math.round(value / step) * step, min), max));
}

/** What is written under a marked word. */
export function signsOf(marks) {
  const amounts = Object.entries(AMOUNTS).map(([name, { plain, signs }]) => (name in marks ? signs[+(marks[name] > plain)] : ""));
  const respelt = marks.say ?? marks.ipa ?? marks.pinyin;
  return [...amounts, marks.voice && "♪", respelt && "≈"].filter(Boolean).join("");
}
