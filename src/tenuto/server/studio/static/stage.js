// The selected sentence, large and laid out in time. Dragging a word here changes its pitch or length.

import { AMOUNTS, snapped } from "./amounts.js";
import { SEMITONES, curveOf, middleHz } from "./curves.js";
import { byId, element, onChange } from "./dom.js";
import { say } from "./wording.js";

const SLACK_PX = 5; // a press that moves less is a click
const DOUBLING_PX = 140;
const LABELLED_SECONDS = 0.15;

export function stage({ session, takes, player, director }) {
  const [root, lanes, readout] = ["stage", "lanes", "readout"].map(byId);
  let drag = null;

  function draw() {
    const { head, reading, words, selection } = session;
    if (selection && !reading && !session.failure) return; // its reading is on its way
    if (!head) return lanes.replaceChildren();
    const place = { block: selection.block, sentence: head.sentence };
    const trace = takes.trace(place);
    const sentence = reading.sentences[head.sentence];
    const times = sentence.map((word) => trace?.words.find((each) => each.at === word.at));
    lanes.replaceChildren(
      ...sentence.flatMap((word, at) => {
        const lane = element("div", { class: "lane", "data-at": word.at }, curveOf(word, trace), element("span", {}, word.text));
        lane.classList.toggle("selected", words.includes(word));
        lane.classList.toggle("marked", Boolean(word.written));
        if (!times[at]) return [lane];
        const silence = word.marks.pause ?? takes.naturalPause(place, word) ?? 0;
        const rest = element("div", { class: "rest" }, element("span", {}, silence < LABELLED_SECONDS ? "" : AMOUNTS.pause.shown(silence)));
        rest.classList.toggle("marked", "pause" in word.marks);
        return [lasting(lane, times[at].end - times[at].start), lasting(rest, silence)];
      }),
    );
    lanes.lang = byId("sheet").lang;
    const middle = trace && middleHz(times[sentence.indexOf(head)]?.voice, trace.words);
    const lines = middle ? [1, 0, -1].map((step) => middle * 2 ** ((step * SEMITONES) / 3 / 12)) : [];
    byId("scale").replaceChildren(...lines.map((hz) => element("span", {}, `${Math.round(hz)} Hz`)));
    // One that is in view stays where it is, since the pointer may be over it.
    const [lane, view] = [laneOf(head), lanes].map((each) => each.getBoundingClientRect());
    if (!drag && (lane.left < view.left || lane.right > view.right)) laneOf(head).scrollIntoView({ block: "nearest", inline: "center" });
    light();
  }

  const laneOf = (word) => lanes.querySelector(`[data-at="${word.at}"]`);

  function light() {
    lanes.querySelector(".lit")?.classList.remove("lit");
    if (player.word && player.word.block === session.selection?.block) laneOf(player.word)?.classList.add("lit");
  }

  function press(event) {
    const lane = event.target.closest(".lane");
    if (!lane || event.button || !session.reading) return;
    event.preventDefault();
    byId("sheet").focus({ preventScroll: true });
    drag = { x: event.clientX, y: event.clientY, semitonePx: lane.firstChild.getBoundingClientRect().height / SEMITONES };
    const { block, anchor } = session.selection;
    const head = +lane.dataset.at;
    if (event.shiftKey || !lane.matches(".selected")) session.select({ block, anchor: event.shiftKey ? anchor : head, head });
    lanes.setPointerCapture(event.pointerId);
  }

  function move(event) {
    if (!drag) return;
    const [right, up] = [event.clientX - drag.x, drag.y - event.clientY];
    if (!drag.name && Math.hypot(right, up) < SLACK_PX) return;
    const name = (drag.name ??= Math.abs(up) > Math.abs(right) ? "pitch" : "length");
    const from = director.amount(name);
    drag.value = snapped(name, name === "pitch" ? from + up / drag.semitonePx : from * 2 ** (right / DOUBLING_PX));
    if (name === "pitch") lanes.style.setProperty("--lift", `${(from - drag.value) * drag.semitonePx}px`);
    else lanes.style.setProperty("--stretch", drag.value / from);
    root.classList.add("dragging");
    readout.textContent = `${say(name)} ${AMOUNTS[name].shown(drag.value)}`;
  }

  async function release(event) {
    const { name, value } = drag ?? {};
    drag = null;
    if (name && event.type === "pointerup" && value !== director.amount(name)) await director.set(name, value);
    for (const property of ["--lift", "--stretch"]) lanes.style.removeProperty(property);
    root.classList.remove("dragging");
    readout.textContent = say("dragHint");
  }

  readout.textContent = say("dragHint");
  const follow = onChange(draw);
  session.on("change", () => follow(session.selection, session.reading, session.failure));
  addEventListener("resize", draw);
  takes.addEventListener("trace", ({ detail }) => detail.block === session.selection?.block && draw());
  player.addEventListener("word", light);
  lanes.addEventListener("pointerdown", press);
  lanes.addEventListener("pointermove", move);
  lanes.addEventListener("pointerup", release);
  lanes.addEventListener("pointercancel", release);
}

function lasting(node, seconds) {
  node.style.setProperty("--seconds", seconds);
  return node;
}
