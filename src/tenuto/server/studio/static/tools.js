// The side bar, and what its tools have in common: each shows the server's answer about the whole work.

import { byId, element, onChange } from "./dom.js";
import { sentence } from "./notices.js";
import { ask, whenBack } from "./server.js";
import { say } from "./wording.js";

export function tools({ session }) {
  const side = byId("side");
  const tabs = [...side.querySelectorAll("[role=tab]")];
  const slide = (isOut) => (side.classList.toggle("out", isOut), byId("tools").setAttribute("aria-expanded", isOut));
  const shown = () => (session.view === "text" ? "contents" : session.tool);
  const follow = onChange((tool) => tool === "contents" || slide(true));

  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      session.use(tab.getAttribute("aria-controls"));
      if (session.tool === "find") byId("query").focus();
    });
  }
  // In a narrow window the side bar lies over the text.
  byId("tools").addEventListener("click", () => slide(!side.matches(".out")));
  document.addEventListener("click", ({ target }) => target.closest("#shade, .leaves") && slide(false));
  session.on("open", () => slide(false));
  session.on("change", () => {
    follow(session.tool);
    for (const tab of tabs) {
      const tool = tab.getAttribute("aria-controls");
      tab.setAttribute("aria-selected", tool === shown());
      byId(tool).hidden = tool !== shown();
    }
  });
}

/**
 * Keeps a tool's answer up to date. `draw` is given null as soon as the words have moved, so no stale place is ever offered.
 * `fields` is what else to send, or null to ask nothing. A change of `basis` asks again, and the old answer stays meanwhile.
 */
export function survey(session, tool, path, draw, { fields = () => ({}), basis = () => "", always = false } = {}) {
  const state = byId(tool).querySelector(".state");
  let asking = null;
  let asked = null;

  const forget = onChange(() => {
    asking?.abort();
    asked = null;
    state.replaceChildren();
    draw(null);
  });

  async function run(work, given) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    state.replaceChildren(element("span", { class: "busy" }, say("looking")));
    try {
      await session.quiet();
      const answer = await ask(path, { texts: work.blocks.map((block) => block.text), whole: work.whole, ...given }, signal);
      if (signal.aborted) return;
      state.replaceChildren();
      draw(answer);
    } catch (error) {
      if (signal.aborted) return;
      state.replaceChildren(faultNode(session, error));
      if (error.offline) whenBack().then(() => signal.aborted || ((asked = null), update()));
    }
  }

  function update() {
    const { work } = session;
    const given = fields();
    forget(work, work?.edition, JSON.stringify(given));
    if (!given || session.view !== "direct" || !(always || session.tool === tool) || !session.ready) return;
    if (asked !== (asked = basis())) run(work, given);
  }

  session.on("change", update);
  return update;
}

export function faultNode(session, error) {
  const mend = element("button", { class: "leaves" }, say("mend"));
  mend.addEventListener("click", () => session.goToLine(error.place));
  return element("p", { class: "fault with-action" }, element("span", {}, sentence(error.message)), error.place ? mend : "");
}

/** Some words in their context. */
export const excerpt = ({ before, text, after }) => element("span", { class: "excerpt" }, before, element("mark", {}, text), after);

export const selectionOf = ({ block, at, end }) => ({ block, anchor: at, head: end - 1 });

export const visit = (session, place, selection = selectionOf(place)) => session.goTo({ block: place.block }, { view: "direct", selection });

export function markCurrent(list, row) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

export const chapterOf = (session, block) => session.pages.findLast((page) => page.start <= block).title;
