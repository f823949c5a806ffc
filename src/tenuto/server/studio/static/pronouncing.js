// A form that sets how some words are said: here, with a mark, or everywhere, with an entry in the lexicon.

import { notationOf } from "./director.js";
import { byId, onSubmit } from "./dom.js";
import { wordsAsText } from "./readings.js";

const HINTS = { say: "spoken", ipa: "ipa", pinyin: "pinyin" };
const withoutPossessive = (text) => text.replace(/(?<=\p{L})['’]s$/u, "");

/**
 * `target` gives the `selection` to act on, and the `word` for its entry: null if there may be none, and left out for the selected words.
 * Gives a function that says whether something typed has yet to be set.
 */
export function pronouncing({ session, director }, form, target) {
  const { notation, spelling, everywhere } = form.elements;
  let draft = null; // the target for which the field was typed in, until that is set
  let sending = 0;
  let drawn = [];

  const hint = (words) => (spelling.placeholder = words.map((word) => word[HINTS[notation.value]]).join(" ").trim());

  function draw() {
    const { selection, word } = target();
    if (draft && draft.selection !== selection) commit();
    const words = session.wordsOf(selection);
    everywhere.disabled = word === null;
    if (draft || (sending && drawn[0] === selection) || (drawn[0] === selection && drawn[1] === words[0])) return;
    drawn = [selection, words[0]];
    const given = words[0] && notationOf(words[0]);
    // Each character has a syllable of its own, while any other respelling is that of its whole span.
    const sounds = given === "pinyin" ? words.map((each) => each.marks.pinyin ?? each.pinyin) : [words[0]?.marks[given] ?? ""];
    notation.value = given ?? (words[0]?.pinyin ? "pinyin" : "say");
    spelling.value = sounds.join(" ");
    hint(words);
  }

  /** What is refused stays in the field, to be mended. */
  async function send(edit) {
    const typed = spelling.value;
    const { selection } = draft ?? target();
    draft = null;
    sending += 1;
    const isSet = await edit(selection, typed.trim());
    sending -= 1;
    if (isSet) drawn = [];
    else if (target().selection === selection) spelling.focus();
    draw();
  }

  const commit = () => send((selection, sound) => director.set(notation.value, sound || null, selection));
  const leave = () => form.closest("#panel") && byId("sheet").focus({ preventScroll: true });

  spelling.addEventListener("input", () => (draft ??= target()));
  notation.addEventListener("change", () => hint(session.wordsOf(target().selection)));
  form.addEventListener("focusout", ({ relatedTarget }) => draft && document.hasFocus() && !form.contains(relatedTarget) && commit());
  // Undo first takes back what is only typed, and then the last change to the text.
  form.addEventListener("keydown", (event) => {
    if (!draft || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    event.stopPropagation();
    [draft, drawn] = [null, []];
    draw();
  });
  onSubmit(form, () => (commit(), leave()));
  everywhere.addEventListener("click", () => {
    if (!spelling.value.trim()) return spelling.focus();
    send((selection, sound) => {
      const word = target().word ?? withoutPossessive(wordsAsText(session.wordsOf(selection)));
      return director.enter(word, notation.value, withoutPossessive(sound), selection);
    });
    leave();
  });
  session.on("change", draw);
  return () => draft !== null;
}
