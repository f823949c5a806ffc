// The keyboard. Space and undo act anywhere; other keys only while the words have the focus.

import { byId } from "./dom.js";
import { readingOf } from "./readings.js";

const NUDGES = {
  ArrowUp: ["pitch", 1], ArrowDown: ["pitch", -1],
  ".": ["length", 1], ",": ["length", -1],
  "+": ["volume", 1], "=": ["volume", 1], "-": ["volume", -1],
  p: ["pause", 1], o: ["pause", -1],
};
const BUTTONS = { Enter: "again", "[": "previous", "]": "next", Delete: "clear", Backspace: "clear", "?": "help" };
const FIELDS = { s: "spelling", v: "voice", i: "instruction" };

export function keys({ session, director, sheet }) {
  /** The page's words in order, each with its block. */
  function words() {
    const { start, stop } = session.page;
    const blocks = Array.from({ length: stop - start }, (_, at) => start + at);
    return blocks.flatMap((block) => readingOf(session.work, block)?.words.map((word) => ({ block, word })) ?? []);
  }

  /** `choose` gives the index of the word to go to, from all of them and the index of the present one. */
  function move(extend, choose) {
    const all = words();
    const { selection, head } = session;
    const now = all.findIndex(({ block, word }) => word === head && block === selection.block);
    const [top] = sheet.visible();
    const first = all.findIndex(({ block, word }) => !top || (block === top.block && word.sentence === top.sentence));
    const to = all[now < 0 ? first : choose(all, now)];
    if (!to || (extend && head && to.block !== selection.block)) return;
    session.select({ block: to.block, anchor: extend && head ? selection.anchor : to.word.at, head: to.word.at });
  }

  const opens = ({ block, word }, at, all) => block !== all[at - 1]?.block || word.sentence !== all[at - 1].word.sentence;
  const MOVES = {
    ArrowLeft: (_, now) => now - 1,
    ArrowRight: (_, now) => now + 1,
    PageUp: (all, now) => all.findLastIndex((each, at) => at < now && opens(each, at, all)),
    PageDown: (all, now) => all.findIndex((each, at) => at > now && opens(each, at, all)),
    Home: () => 0,
    End: (all) => all.length - 1,
  };

  byId("sheet").addEventListener("keydown", (event) => {
    // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
    const modified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (modified || event.target !== event.currentTarget || !session.work) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key in MOVES) move(event.shiftKey, MOVES[key]);
    else if (key === "Escape") session.select(null);
    else if (key in BUTTONS) byId(BUTTONS[key]).click();
    else if (key in NUDGES && session.head) director.nudge(...NUDGES[key]);
    else if (key in FIELDS) byId(FIELDS[key]).focus();
    else return;
    event.preventDefault();
  });

  // Space presses a button only for someone who came to it by keyboard.
  let isTabbing = false;
  document.addEventListener("pointerdown", () => (isTabbing = false), true);
  // A list that keeps the focus would take the next key for a choice of its own.
  document.addEventListener("change", ({ target }) => {
    const isDone = target.matches("#voice, #speaker, #transport select");
    if (isDone && !isTabbing && session.view === "direct") byId("sheet").focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key?.toLowerCase();
    if (key === "tab" || (key === "v" && target.id === "sheet")) isTabbing = true;
    if (!session.work || document.querySelector("dialog[open]") || event.isComposing) return;
    const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
    // These fields are no part of the text, so they have their own undo.
    const isOwnUndo = target.matches("#instruction, #query") && target.value;
    const isTyping = target.matches("textarea, input:not([type]), input[type=search]");
    if (key === "escape") return byId("sheet").focus({ preventScroll: true });
    if (key === " " && !isTyping && !(isTabbing && target.matches("button"))) byId("play").click();
    else if (isCommand && !isOwnUndo && (key === "z" || key === "y")) director.travel(key === "y" || event.shiftKey ? "redo" : "undo");
    else if (isCommand && key === "f" && session.view === "direct") session.use("find"), byId("query").select();
    else return;
    event.preventDefault();
  });
  // Firefox presses a button when Space is let go, even if its press was cancelled.
  document.addEventListener("keyup", (event) => {
    if (event.key === " " && !isTabbing && event.target.matches("button:not(dialog *)")) event.preventDefault();
  });
}
