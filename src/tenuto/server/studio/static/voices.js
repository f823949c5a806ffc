// The voices that the server offers: as lists, and in a dialog where each voice, or a blend of two, can be heard.

import { byId, element, iconButton, onSubmit } from "./dom.js";
import { dismiss, report } from "./notices.js";
import { ask, whenBack } from "./server.js";
import { say } from "./wording.js";

const PARTS = 10; // of a blend
const BLEND = /^([\w.-]+)\((\d+)\)\+([\w.-]+)\((\d+)\)$/;

const described = ({ description }) => description.split(", ").filter(Boolean).map(say).join(" ");

/** The text may name a voice or a speaker that the list lacks. */
export function showOption(select, name) {
  if (![...select.options].some((option) => option.value === name)) select.add(new Option(name, name));
  select.value = name;
}

export function voices({ session, player }) {
  const [dialog, form, first, second, share] = ["voices", "voice-form", "blend-first", "blend-second", "blend-share"].map(byId);
  const load = () => ask("voices").catch((error) => (error.offline ? whenBack().then(load) : (report(error), [])));
  const offered = load();
  let sample = "";

  async function list(select, none) {
    select.replaceChildren(...(none ? [new Option(none, "")] : []));
    const all = await offered;
    const options = all.map((voice) => new Option([voice.name, described(voice)].filter(Boolean).join(" · "), voice.name));
    select.replaceChildren(...(none ? [select.options[0]] : []), ...options);
    session.refresh();
  }

  const blend = () => (first.value === second.value ? first.value : `${first.value}(${PARTS - share.value})+${second.value}(${share.value})`);

  async function hear(voice) {
    player.wake();
    dismiss();
    const all = await offered;
    const own = all.find((each) => each.name === voice.split("(")[0]) ?? all[0];
    const place = { sample: sample || own.sample, voice };
    player.play(place, place);
  }

  function row(name, value, description, heard = value) {
    const radio = element("input", { type: "radio", name: "voice", value });
    const text = element("label", {}, radio, element("strong", {}, name), element("span", { class: "quiet" }, description));
    return element("li", {}, text, iconButton("play", say("hearVoice", name), () => ((radio.checked = true), hear(heard))));
  }

  function showBlend() {
    byId("blend-name").textContent = byId("blended").value = blend();
  }

  /** Resolves to a voice, to "" for the usual one, or to null. `text` is what each voice says, if not its own sample. */
  async function choose(title, current, text = "", usual = say("ownVoice")) {
    const all = await offered;
    sample = text;
    byId("voices-title").textContent = title;
    const other = current && !BLEND.test(current) && !all.some(({ name }) => name === current) ? [row(current, current, "")] : [];
    const narrator = usual === say("usualVoice") ? "" : session.work.whole.voice;
    const rows = all.map((voice) => row(voice.name, voice.name, described(voice)));
    byId("voice-rows").replaceChildren(row(usual, "", "", narrator), ...other, ...rows);
    byId("blend").hidden = all.length < 2;
    const [, one, weight = 1, two, otherWeight = 1] = BLEND.exec(current) ?? [];
    first.value = one ?? (all.some(({ name }) => name === current) ? current : all[0]?.name);
    second.value = two ?? all.find(({ name }) => name !== first.value)?.name;
    share.value = (PARTS * otherWeight) / (+weight + +otherWeight);
    showBlend();
    if (one) byId("blended").checked = true;
    else [...form.querySelectorAll("[name=voice]")].find((radio) => radio.value === current).checked = true;
    dialog.returnValue = "";
    dialog.showModal();
    form.querySelector(":checked[name=voice]").focus();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    player.stop();
    return dialog.returnValue ? new FormData(form).get("voice") : null;
  }

  list(first);
  list(second);
  for (const control of [first, second, share]) {
    control.addEventListener("input", () => (showBlend(), (byId("blended").checked = true)));
  }
  byId("hear-blend").addEventListener("click", () => ((byId("blended").checked = true), hear(blend())));
  onSubmit(form, () => dialog.close("chosen"));
  return { list, choose };
}
