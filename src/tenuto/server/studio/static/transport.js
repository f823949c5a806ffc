// Playing, moving by chapter, and the narrator's voice.

import { cutUp } from "./cutting.js";
import { button, byId, element, label, onChange } from "./dom.js";
import { report, status } from "./notices.js";
import { showOption } from "./voices.js";
import { say } from "./wording.js";

export function transport({ session, player, director, sheet, voices }) {
  const [play, chapter, chapters, narrator] = ["play", "chapter", "chapters", "narrator"].map(byId);

  const listPages = onChange(() => {
    const { pages } = session;
    chapter.replaceChildren(...pages.map(({ title }, at) => new Option(title, at)));
    chapters.replaceChildren(...pages.map(({ title }, at) => element("li", {}, button({ class: "row leaves" }, () => turn(() => at), title))));
  });

  const showPage = onChange((at) => {
    chapters.querySelector("[aria-current]")?.removeAttribute("aria-current");
    chapters.children[at]?.firstChild.setAttribute("aria-current", "true");
    chapters.children[at]?.scrollIntoView({ block: "nearest" });
    chapter.value = at;
  });

  function draw() {
    const { pages, page, work, view } = session;
    const titles = JSON.stringify(pages.map((each) => each.title));
    const at = pages.indexOf(page);
    listPages(titles);
    showPage(at, titles);
    byId("previous").disabled = at <= 0;
    // What has been typed may hold more chapters.
    byId("next").disabled = at === pages.length - 1 && !work?.blocks[page.start].raw;
    byId("again").disabled = !session.words.length;
    byId("again").hidden = view === "text";
    if (!director.saving) showOption(narrator, work?.whole.voice ?? "");
  }

  /** `choose` gives a page's number from the present one's. Typed text is cut up first, but a page turns without the server too. */
  function turn(choose, isRelative = false) {
    player.stop();
    session.queue(async (work) => {
      if (isRelative && work.blocks[session.page.start].raw) {
        session.rest({ block: session.page.start, inside: 0 });
        await cutUp(work).catch(() => {});
      }
      const page = session.pages[choose(session.pages.indexOf(session.page))];
      if (page) session.goTo({ block: page.start });
    });
  }

  async function toggle() {
    const { word } = player;
    if (player.playing) {
      player.stop();
      if (word && session.shows(word.block)) session.select({ block: word.block, anchor: word.at, head: word.at });
      return;
    }
    player.wake();
    if (session.view === "text") session.goTo(session.place, { view: "direct" });
    const isWanted = () => session.view === "direct";
    await cutUp(session.work, isWanted);
    if (!isWanted()) return;
    const [first] = session.words;
    const top = sheet.visible()[0] ?? { block: session.place.block, sentence: 0 };
    player.play(first ? { block: session.selection.block, sentence: first.sentence, at: first.at } : top);
  }

  voices.list(narrator, say("usualVoice"));
  narrator.addEventListener("change", () => director.cast(narrator.value));
  byId("try-narrator").addEventListener("click", async () => {
    const chosen = await voices.choose(say("narrator"), narrator.value, "", say("usualVoice"));
    if (chosen !== null) director.cast(chosen);
  });
  player.addEventListener("state", () => {
    label(play, say(player.playing ? "stop" : "play"));
    play.querySelector("use").setAttribute("href", player.playing ? "#i-pause" : "#i-play");
    play.setAttribute("aria-busy", player.waiting);
    status(player.waiting ? say("preparing") : "");
  });
  play.addEventListener("click", () => toggle().catch(report));
  byId("again").addEventListener("click", () => director.hear({ through: true }));
  byId("previous").addEventListener("click", () => turn((at) => at - 1, true));
  byId("next").addEventListener("click", () => turn((at) => at + 1, true));
  chapter.addEventListener("change", ({ target: { selectedIndex } }) => turn(() => selectedIndex));
  session.on("change", draw);
}
