// Plays sentences one after another, with the pauses that they have in the whole, and says which word is heard.

import { onChange } from "./dom.js";
import { report } from "./notices.js";
import { read, readingOf } from "./readings.js";
import { refusalOf } from "./server.js";

const LEAD_SECONDS = 0.06; // kept of the silence before the first word
const AHEAD_SECONDS = 12;

/** Fires "state" when `playing` or `waiting` changes, and "word" when `word` does. */
export class Player extends EventTarget {
  waiting = false;
  word = null; // its block, its sentence and its offset
  #session;
  #takes;
  #context = null;
  #run = null;

  constructor(session, takes) {
    super();
    this.#session = session;
    this.#takes = takes;
    // What is being played is counted in blocks, which have just moved or gone.
    const stop = onChange(() => this.stop());
    session.on("change", () => stop(session.work, session.work?.edition, session.view));
  }

  get playing() {
    return this.#run !== null;
  }

  /** Browsers let sound start only from a click or a key press, so this is called in one. */
  wake() {
    this.#context ??= new AudioContext();
    this.#context.resume();
  }

  /** Whether it goes on to the end of the work. */
  get continuous() {
    return this.playing && !this.#run.to;
  }

  /** From a place, or from the word `from.at` in it, to the place `to` or else the end. Resolves once it is heard. */
  play(from, to) {
    this.stop();
    this.wake();
    this.#takes.abortAllBut(from);
    const run = (this.#run = { to, sources: [], words: [], lastSound: null, end: 0, scheduled: false, heard: Promise.withResolvers() });
    run.timer = setInterval(() => this.#follow(run), 20);
    this.#announce(true);
    this.#schedule(run, from, to)
      .catch((error) => run === this.#run && report(error))
      .finally(() => (run.scheduled = true));
    return run.heard.promise;
  }

  stop() {
    if (!this.#run) return;
    clearInterval(this.#run.timer);
    this.#run.heard.resolve();
    for (const source of this.#run.sources) source.stop();
    this.#run = null;
    this.#light(null);
    this.#announce(false);
  }

  async #schedule(run, from, to) {
    for await (const place of this.#places(from, to)) {
      if (run !== this.#run) return;
      for (let part = await this.#takes.sound(place); part; part = await part.next) {
        if (run !== this.#run) return;
        const isBeforeStart = run.lastSound === null && part.words.at(-1).at < from.at;
        if (!isBeforeStart) this.#append(run, place, part, from.at);
      }
      while (run === this.#run && run.end - this.#context.currentTime > AHEAD_SECONDS) {
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
    }
  }

  /** The first part of a run is played from the word at `first`. */
  #append(run, place, { audio, words, before }, first) {
    const context = this.#context;
    const opens = run.lastSound === null;
    const heard = opens ? words.slice(Math.max(words.findLastIndex((word) => word.at <= first), 0)) : words;
    const lead = heard.length < words.length ? 0 : LEAD_SECONDS;
    const now = context.currentTime;
    const soonest = now - Math.max(heard[0].start - lead, 0);
    const zero = opens ? soonest : Math.max(run.lastSound - before, soonest);
    const source = new AudioBufferSourceNode(context, { buffer: audio });
    source.connect(context.destination);
    source.onended = () => run.sources.splice(run.sources.indexOf(source), 1);
    source.start(Math.max(zero, now), Math.max(now - zero, 0));
    run.sources.push(source);
    run.heard.resolve();
    if (!place.sample) run.words.push(...heard.map(({ at, start }) => ({ ...place, at, start: zero + start })));
    run.lastSound = zero + words.at(-1).end;
    run.end = zero + Math.min(audio.duration, words.at(-1).end + 0.2);
    run.due = zero + audio.duration + 2; // and then the longest of the natural pauses
  }

  async *#places(from, to) {
    if (from.sample) return yield from;
    const { work } = this.#session;
    for (let { block, sentence } = from; block <= Math.min(to?.block ?? Infinity, work.blocks.length - 1); block += 1, sentence = 0) {
      if (!readingOf(work, block)) await read(work, block, to ? block + 1 : block + 20);
      const { sentences, error } = readingOf(work, block);
      if (error) throw refusalOf({ message: error });
      const last = Math.min(block === to?.block ? to.sentence : Infinity, sentences.length - 1);
      for (; sentence <= last; sentence += 1) yield { block, sentence };
    }
  }

  #follow(run) {
    const now = this.#context.currentTime - (this.#context.outputLatency ?? 0);
    while (run.words[0]?.start <= now) this.#light(run.words.shift());
    if (run.scheduled && (!run.end || now >= run.end)) this.stop();
    else if (this.waiting !== !(now < run.due)) this.#announce(!this.waiting);
  }

  #light(word) {
    this.word = word;
    this.dispatchEvent(new Event("word"));
  }

  #announce(waiting) {
    this.waiting = waiting;
    this.dispatchEvent(new Event("state"));
  }
}
