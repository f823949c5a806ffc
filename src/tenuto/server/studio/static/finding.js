// Finds words across the whole work.

import { button, byId, element, onSubmit } from "./dom.js";
import { chapterOf, excerpt, markCurrent, survey, visit } from "./tools.js";
import { say } from "./wording.js";

export function finding({ session, player }) {
  const [query, list] = ["query", "found"].map(byId);
  let wanted = "";

  function go(place, row) {
    player.stop();
    visit(session, place);
    markCurrent(list, row);
  }

  function draw(answer) {
    const { places = [], count } = answer ?? {};
    const rows = places.flatMap((place, at) => {
      const title = chapterOf(session, place.block);
      const row = button({ class: "row leaves" }, () => go(place, row), excerpt(place));
      const opens = session.pages.length > 1 && (!at || title !== chapterOf(session, places[at - 1].block));
      return [...(opens ? [element("li", { class: "group" }, title)] : []), element("li", {}, row)];
    });
    list.replaceChildren(...rows);
    const shown = count > places.length ? ` ${say("firstShown", places.length)}` : "";
    byId("found-count").textContent = answer ? say(count ? "foundCount" : "foundNone", count.toLocaleString()) + shown : "";
  }

  const update = survey(session, "find", "find", draw, { fields: () => (wanted ? { query: wanted } : null) });
  onSubmit(byId("finder"), () => {
    if (wanted !== (wanted = query.value.trim())) return update();
    const rows = [...list.querySelectorAll("button")];
    rows[(rows.findIndex((row) => row.hasAttribute("aria-current")) + 1) % rows.length]?.click();
  });
  session.on("open", () => (wanted = query.value = ""));
}
