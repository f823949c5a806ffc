// The panel that shows and sets the marks of the selection.

import { AMOUNTS } from "./amounts.js";
import { byId, onChange, onSubmit } from "./dom.js";
import { pronouncing } from "./pronouncing.js";
import { wordsAsText } from "./readings.js";
import { showOption } from "./voices.js";
import { say } from "./wording.js";

const NEW_SPEAKER = "\n"; // which no name holds

/** Gives a function that says whether something typed has yet to be set. */
export function controls(studio) {
  const { session, director, takes, voices } = studio;
  const [voice, speaker, instruction] = ["voice", "speaker", "instruction"].map(byId);
  let held = null; // the slider under the pointer, which shows its own value

  function showAmount(name, value) {
    const { plain, shown } = AMOUNTS[name];
    const slider = byId(name);
    const natural = value === null ? director.naturalPause() : undefined;
    const text = value !== null ? shown(value) : natural === undefined ? say("natural") : `${say("natural")} · ${shown(natural)}`;
    slider.value = value ?? natural ?? 0;
    slider.setAttribute("aria-valuetext", text);
    slider.parentNode.querySelector(".amount").textContent = text;
    slider.parentNode.classList.toggle("set", value !== plain);
  }

  const listSpeakers = onChange((cast = []) => {
    const names = cast.map(([name]) => new Option(name, name));
    speaker.replaceChildren(new Option(say("sameVoice"), ""), ...names, new Option(say("newSpeaker"), NEW_SPEAKER));
  });

  function draw() {
    const { words, work, reading, selection } = session;
    // A selection whose reading is on its way keeps the panel, and so the focus.
    if (selection && !reading && !session.failure) return;
    byId("controls").disabled = !words.length;
    byId("chosen").textContent = wordsAsText(words);
    byId("sound").textContent = words.map((word) => word.pinyin || word.ipa).join(" ");
    byId("marks").textContent = session.head?.written ?? "";
    byId("widen-back").disabled = words[0] === reading?.words[0];
    byId("widen-on").disabled = words.at(-1) === reading?.words.at(-1);
    for (const name of Object.keys(AMOUNTS)) if (name !== held) showAmount(name, director.amount(name));
    listSpeakers(work?.whole.cast);
    if (director.saving) return;
    showOption(voice, words[0]?.marks.voice ?? "");
    showOption(speaker, words[0]?.speaker ?? "");
  }

  function widen(before, after) {
    const { selection, words, reading } = session;
    const at = (word, by) => reading.words[reading.words.indexOf(word) + by].at;
    session.select({ block: selection.block, anchor: at(words[0], -before), head: at(words.at(-1), after) });
  }

  for (const name of Object.keys(AMOUNTS)) {
    const slider = byId(name);
    slider.addEventListener("input", () => showAmount((held = name), slider.valueAsNumber));
    slider.addEventListener("change", () => ((held = null), director.set(name, slider.valueAsNumber)));
    slider.addEventListener("blur", () => (held = null));
  }
  voices.list(voice, say("ownVoice"));
  voice.addEventListener("change", () => director.set("voice", voice.value || null));
  speaker.addEventListener("change", () => {
    const name = speaker.value === NEW_SPEAKER ? prompt(say("speakerName"))?.trim() : speaker.value || null;
    if (name || name === null) director.giveTo(name);
    else draw();
  });
  byId("try-voice").addEventListener("click", async () => {
    const { selection, reading, head } = session;
    const chosen = await voices.choose(say("voice"), voice.value, wordsAsText(reading.sentences[head.sentence]));
    if (chosen !== null) director.set("voice", chosen || null, selection);
  });
  byId("natural").addEventListener("click", () => director.set("pause", null));
  byId("widen-back").addEventListener("click", () => widen(1, 0));
  byId("widen-on").addEventListener("click", () => widen(0, 1));
  byId("clear").addEventListener("click", () => director.clear());
  onSubmit(byId("instruct"), async () => {
    const typed = instruction.value;
    byId("sheet").focus({ preventScroll: true });
    if (!(await director.instruct(typed))) instruction.focus();
    else if (instruction.value === typed) instruction.value = "";
  });
  session.on("change", draw);
  takes.addEventListener("trace", draw);
  draw();
  return pronouncing(studio, byId("respell"), () => ({ selection: session.selection }));
}
