// Goes through the doubtful pronunciations one by one, and lists the work's lexicon.

import { button, byId, element, iconButton, onChange } from "./dom.js";
import { report } from "./notices.js";
import { pronouncing } from "./pronouncing.js";
import { read, readingOf } from "./readings.js";
import { bookmark } from "./shelf.js";
import { excerpt, markCurrent, selectionOf, survey, visit } from "./tools.js";
import { say } from "./wording.js";

const WORDS_BEFORE = 4; // that are heard before a doubtful one
const ENTRY = /^\[(.+?)\]\{\w+="?(.*?)"?\}/;

const keyOf = ({ kind, text }) => `${kind} ${text}`;
const entriesOf = ({ lexicon }) => lexicon.split("\n").map((line) => ENTRY.exec(line)?.slice(1)).filter(Boolean);

/** Gives a function that says whether something typed has yet to be set. */
export function proofing(studio) {
  const { session, director, player } = studio;
  const list = byId("doubts");
  let doubts = [];
  let current = null; // the numbers of a doubt and of one of its places, and that place's selection

  const checked = () => new Set(bookmark(session.work.id).checked);

  async function hear() {
    const [{ work }, { selection }] = [session, current];
    player.wake();
    await read(work, selection.block);
    const [word] = work === session.work ? session.wordsOf(selection) : [];
    if (!word) return;
    const words = readingOf(work, selection.block).sentences[word.sentence];
    const place = { block: selection.block, sentence: word.sentence };
    await player.play({ ...place, at: words[Math.max(words.indexOf(word) - WORDS_BEFORE, 0)].at }, place);
  }

  function go(doubt, place = 0) {
    current = doubts[doubt] ? { doubt, place, selection: selectionOf(doubts[doubt].places[place]) } : null;
    markCurrent(list, list.children[doubt]?.firstChild);
    if (!current) return session.refresh();
    session.giveWayTo(hear().catch(report));
    visit(session, doubts[doubt].places[place], current.selection);
  }

  function approve() {
    bookmark(session.work.id, { checked: [...checked().add(keyOf(doubts[current.doubt]))] });
    tick();
    go(current.doubt + 1);
  }

  function tick() {
    const [approved, entered] = [checked(), new Set(entriesOf(session.work.whole).map(([word]) => word))];
    const done = doubts.map((doubt) => approved.has(keyOf(doubt)) || entered.has(doubt.text));
    done.forEach((isDone, at) => list.children[at].firstChild.classList.toggle("done", isDone));
    const left = done.filter((isDone) => !isDone).length;
    byId("doubts-count").textContent = say(left ? "doubtsLeft" : "doubtsNone", left.toLocaleString());
    byId("begin-proof").hidden = !left || Boolean(current);
    byId("begin-proof").onclick = () => go(done.indexOf(false));
  }

  const showDoubt = onChange((shown, word) => {
    byId("doubt").hidden = !shown;
    if (!shown) return;
    const { text, kind, places, count } = doubts[shown.doubt];
    const place = places[shown.place];
    byId("doubt-word").textContent = text;
    byId("doubt-said").textContent = `${say(`kind-${kind}`)} · ${word?.given ? say("corrected") : place.said}`;
    byId("doubt-excerpt").replaceChildren(excerpt(place));
    byId("doubt-place").textContent = `${shown.place + 1} / ${count}`;
    byId("doubt-back").disabled = !shown.place;
    byId("doubt-on").disabled = shown.place === places.length - 1;
    const offer = ({ said, notation, sound }) => button({}, () => director.set(notation, sound, shown.selection), say("sayInstead", said));
    byId("doubt-others").replaceChildren(...place.others.map(offer));
  });

  const showLexicon = onChange((whole) => {
    const entries = whole ? entriesOf(whole) : [];
    byId("lexicon").hidden = !entries.length;
    byId("lexicon-title").textContent = say("lexicon", entries.length);
    const row = ([word, sound]) => {
      const text = element("span", {}, element("strong", {}, word), " ", element("span", { class: "quiet" }, sound));
      return element("li", {}, text, iconButton("bin", say("remove", word), () => director.enter(word, "say", "")));
    };
    byId("entries").replaceChildren(...entries.map(row));
  });

  function draw(answer) {
    [doubts, current] = [answer ?? [], null];
    const row = ({ text, count, places }, at) => {
      const said = element("span", { class: "quiet" }, places[0].said);
      return element("li", {}, button({ class: "row" }, () => go(at), element("strong", {}, text), said, element("span", { class: "count" }, count)));
    };
    list.replaceChildren(...doubts.map(row));
    byId("doubts-head").hidden = !answer;
    if (answer) tick();
  }

  const follow = onChange(() => session.work && tick());
  survey(session, "proof", "doubts", draw);
  session.on("change", () => {
    showDoubt(current, session.wordsOf(current?.selection)[0]);
    showLexicon(session.work?.whole);
    follow(session.work?.whole, current);
  });
  byId("doubt-hear").addEventListener("click", () => hear().catch(report));
  byId("doubt-back").addEventListener("click", () => go(current.doubt, current.place - 1));
  byId("doubt-on").addEventListener("click", () => go(current.doubt, current.place + 1));
  byId("doubt-next").addEventListener("click", approve);
  return pronouncing(studio, byId("correct"), () => {
    const doubt = doubts[current?.doubt];
    return { selection: current?.selection, word: doubt?.uniform ? doubt.text : null };
  });
}
