// The characters: their colours, their voices and their lines.

import { button, byId, element, onChange } from "./dom.js";
import { coloured } from "./paragraphs.js";
import { numberOf } from "./readings.js";
import { faultNode, markCurrent, survey, visit } from "./tools.js";
import { say } from "./wording.js";

const SAMPLE = /^[^.!?。！？]{25,140}[.!?。！？]/; // a first sentence that is long enough to judge a voice by

export function casting({ session, director, player, voices }) {
  const [list, finder] = ["speakers", "find-speakers"].map(byId);
  let unfolded = null; // the speaker whose lines are listed
  let speakers = "";

  async function recast({ name, voice, lines }) {
    const sample = lines.map(({ text }) => SAMPLE.exec(text)?.[0]).find(Boolean);
    const chosen = await voices.choose(name, voice, sample, say("sameVoice"));
    if (chosen !== null) director.cast(chosen, name);
  }

  function lineRow(line) {
    const go = () => {
      player.stop();
      visit(session, line, { block: line.block, anchor: line.at, head: line.at });
      markCurrent(list, row);
    };
    const row = button({ class: "row leaves" }, go, element("span", { class: "excerpt" }, line.text));
    return element("li", {}, row);
  }

  function row(speaker) {
    const { name, voice, lines } = speaker;
    const own = element("ol", { class: "lines" });
    const unfold = (isOpen) => {
      toggle.setAttribute("aria-expanded", isOpen);
      own.replaceChildren(...(isOpen ? lines.map(lineRow) : []));
      if (isOpen || unfolded === name) unfolded = isOpen ? name : null;
    };
    const parts = [element("span", { class: "dot" }), element("strong", {}, name), element("span", { class: "count" }, lines.length)];
    const toggle = button({ class: "row" }, () => unfold(toggle.getAttribute("aria-expanded") !== "true"), ...parts);
    const choice = button({ class: "role", "aria-label": say("voiceOf", name), title: voice }, () => recast(speaker), voice || say("narrator"));
    unfold(unfolded === name);
    return coloured(element("li", {}, element("div", {}, toggle, choice), own), name, session.work.whole);
  }

  function draw(answer) {
    list.replaceChildren(...(answer ?? []).map(row));
    byId("cast-guide").textContent = answer ? say(answer.length ? "castGuide" : "castEmpty") : "";
    finder.hidden = !answer;
    finder.classList.toggle("primary", !answer?.length);
  }

  finder.addEventListener("click", async () => {
    const state = byId("cast-state");
    const { work } = session;
    finder.disabled = true;
    state.replaceChildren(element("span", { class: "busy" }, say("looking")));
    const { blocks } = work;
    const done = () => (work.blocks === blocks ? say("castNone") : "");
    state.replaceChildren(await director.rewrite("cast", { unknown: say("unknownSpeaker") }).then(done, (error) => faultNode(session, error)));
    finder.disabled = false;
  });

  const scan = onChange((blocks) => (speakers = blocks.map(({ text }) => text.match(/speaker=("[^"]*"|[^\s}]*)/g)).join()));
  const basis = () => (scan(session.work.blocks), `${numberOf(session.work.whole)} ${speakers}`);
  survey(session, "cast", "speakers", draw, { basis });
  session.on("open", () => byId("cast-state").replaceChildren());
}
