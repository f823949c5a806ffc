// What is not spoken: a line that says how much, and a list from which it can be put back.

import { button, byId, element } from "./dom.js";
import { report, sentence } from "./notices.js";
import { bookmark } from "./shelf.js";
import { survey } from "./tools.js";
import { say } from "./wording.js";

const MOST_KINDS = 4; // that are named in the line

export function omissions({ session, director }) {
  const [list, line] = ["omitted", "left-out-line"].map(byId);

  function putBack(items) {
    list.inert = true;
    const done = director.rewrite("put-back", { items: items.map((item) => item.number) });
    done.then(() => items.length === 1 && session.goTo({ block: items[0].block }), report).finally(() => (list.inert = false));
  }

  function row(item) {
    const text = button({ class: "row leaves" }, () => session.goTo({ block: item.block }), element("span", { class: "excerpt" }, item.text));
    return element("li", {}, text, item.sayable ? button({ class: "small" }, () => putBack([item]), say("putBack")) : "");
  }

  /** Its rows are made only when it is unfolded, since a book can have thousands of page numbers. */
  function kind([reason, items], _, all) {
    const title = element("summary", {}, element("strong", {}, sentence(reason)), element("span", { class: "count" }, items.length));
    const details = element("details", {}, title);
    const sayable = items.filter((item) => item.sayable);
    const unfold = () => {
      const every = sayable.length > 1 ? button({ class: "small" }, () => putBack(sayable), say("putBackAll", sayable.length)) : "";
      details.append(every, element("ol", {}, ...items.map(row)));
    };
    details.addEventListener("toggle", unfold, { once: true });
    details.open = all.length === 1 || items.length <= 3;
    return details;
  }

  function draw(answer) {
    const items = (answer ?? []).map((item, number) => ({ ...item, number }));
    const kinds = [...Map.groupBy(items, (item) => item.reason)].sort((one, other) => other[1].length - one[1].length);
    list.replaceChildren(...kinds.map(kind));
    byId("omitted-guide").textContent = answer ? say(items.length ? "omittedGuide" : "omittedNone") : "";
    const named = kinds.slice(0, MOST_KINDS).map(([reason, own]) => `${reason}: ${own.length.toLocaleString()}`);
    const words = items.reduce((sum, item) => sum + item.words, 0).toLocaleString();
    byId("left-out-text").textContent = `${say("leftOutLine", words)} (${[...named, ...(kinds.length > MOST_KINDS ? ["…"] : [])].join(", ")})`;
    line.hidden = !items.length || Boolean(bookmark(session.work.id).warned);
  }

  survey(session, "left-out", "left-out", draw, { always: true });
  byId("left-out-show").addEventListener("click", () => (session.use("contents"), session.use("left-out")));
  byId("left-out-hide").addEventListener("click", () => (bookmark(session.work.id, { warned: true }), (line.hidden = true)));
}
