// Has the sentences on screen spoken, one at a time and only when nothing else is wanted, to draw their curves.

import { onChange } from "./dom.js";
import { whenBack } from "./server.js";

export function traceWhenIdle({ session, sheet, takes, player, director }) {
  let failed = false; // it would fail again; playing shows why
  const isFree = () => !player.playing && director.idle && session.view === "direct" && session.ready;
  const selected = () => session.head && { block: session.selection.block, sentence: session.head.sentence };

  function trace() {
    if (failed || !takes.idle || document.hidden || !isFree()) return;
    const own = selected();
    const visible = sheet.visible();
    // While an edit is likely, only the selection is made. That also stores the take that its edits will follow.
    // The sentence under the pointer is the likeliest to be selected next.
    const isEditing = visible.some(({ block, sentence }) => block === own?.block && sentence === own.sentence);
    const isUntraced = (each) => each && (takes.trace(each)?.stale ?? true);
    const place = isEditing && !takes.holds(own) ? own : [sheet.pointedAt(), ...(isEditing ? [] : visible)].find(isUntraced);
    if (place) takes.sound(place).then(ended).catch((error) => {
      failed = error.name !== "AbortError";
      if (error.offline) whenBack().then(() => (failed = false));
    });
  }

  const follow = onChange(() => {
    failed = false;
    if (!isFree() || !selected()) return;
    takes.abortAllBut(selected());
    trace();
  });
  session.on("change", () => follow(session.selection, session.work?.blocks));
  takes.addEventListener("trace", () => setTimeout(trace));
  setInterval(trace, 150);
}

const ended = (part) => part?.next.then(ended);
