// The page as marked text. What is typed goes into the work at once, valid or not, as one raw block.

import { byId, onChange } from "./dom.js";
import { sentence } from "./notices.js";
import { PAGE_BYTES } from "./pages.js";
import { ask, refusalOf } from "./server.js";
import { offsetOf, placeAt, shared, spliced, textOf } from "./steps.js";

const CHECK_MS = 400;
const RUNS = /^(insertText|insertCompositionText|deleteContent)/; // kinds of input that are undone in runs
const HISTORY = { historyUndo: "undo", historyRedo: "redo" };

export function source({ session, director }) {
  const [area, fault] = ["markdown", "source-fault"].map(byId);
  let run = {}; // the kind of the last input, where it left the caret, and its group in the history
  let checking = 0;

  /** A page ends in a blank line, or its last paragraph would run into the next page's first. */
  function typed() {
    const { value } = area;
    if (session.page.stop === session.work.blocks.length || value.endsWith("\n\n")) return value;
    return value + (value.endsWith("\n") ? "\n" : "\n\n");
  }

  /** A page that has not been typed in may lack that blank line. */
  const shows = (text) => text === area.value || text === typed();
  const pageOffset = () => offsetOf(session.work.blocks, { block: session.page.start });

  function moveCaret(offset) {
    area.setSelectionRange(offset, offset);
    if (document.activeElement === area) area.blur(), area.focus(); // which scrolls to it
  }

  const jump = onChange(() => {
    run = {};
    area.scrollTop = 0;
    if (!document.querySelector("dialog[open]")) area.focus();
    moveCaret(offsetOf(session.work.blocks, session.place) - pageOffset());
  });

  const check = onChange((text, whole) => {
    clearTimeout(checking);
    fault.hidden = true;
    checking = setTimeout(async () => {
      const [{ error } = {}] = await ask("read", { texts: [text], whole }).catch(() => []);
      if (!error || session.view !== "text" || !shows(text)) return;
      const { message, place } = refusalOf({ message: error });
      [fault.hidden, fault.firstElementChild.textContent, fault.lastElementChild.hidden] = [false, sentence(message), !place];
      fault.lastElementChild.onclick = () => session.goToLine(place, session.page.start);
    }, CHECK_MS);
  });

  function draw() {
    const { work, page, view } = session;
    byId("source").hidden = !work || view !== "text";
    if (!work || view !== "text") return;
    const text = textOf(work.blocks.slice(page.start, page.stop));
    if (!shows(text)) {
      const [, tail] = shared(typed(), text);
      [area.value, run] = [text, {}];
      moveCaret(text.length - tail);
    }
    jump(session.jumps);
    check(text, work.whole, session.jumps);
  }

  function rest() {
    const last = Math.max(area.value.length - 1, 0);
    if (session.view === "text") session.rest(placeAt(session.work.blocks, pageOffset() + Math.min(area.selectionStart, last)));
  }

  // The browser's own history knows nothing of marks, chapters or other tabs, so it is never used.
  area.addEventListener("beforeinput", (event) => {
    const { inputType: kind, isComposing } = event;
    if (kind in HISTORY) return event.preventDefault(), director.travel(HISTORY[kind]);
    const goesOn = RUNS.test(kind) && kind === run.kind && (isComposing || (area.selectionStart === run.caret && area.selectionEnd === run.caret));
    if (!goesOn) run = { kind, group: Math.random() };
  });
  area.addEventListener("input", (event) => {
    if (event.inputType in HISTORY) return draw();
    const { work, page } = session;
    const own = work.blocks.slice(page.start, page.stop);
    // Its size is the page's, so that the later parts of a long chapter stay where they are.
    const least = work.blocks[page.stop]?.title === null ? PAGE_BYTES : 0;
    const size = Math.max(own.reduce((sum, block) => sum + block.size, 0), least);
    const block = { text: typed(), title: own[0].title, size, raw: true };
    run.caret = area.selectionStart;
    work.change(spliced(work.blocks, page.start, own.length, [block]), { group: run.group });
    rest();
  });
  for (const name of ["keyup", "pointerup"]) area.addEventListener(name, rest);
  session.on("change", draw);
}
