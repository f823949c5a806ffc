// Sentences as the server speaks them, and the pitch that it measures in that sound.
// A place is a block and the number of a sentence in it. Or it is a `sample` of text and a `voice`, which are in no block.

import { numberOf, readingOf } from "./readings.js";
import { Recent } from "./recent.js";
import { frames } from "./server.js";
import { textOf } from "./steps.js";

const BLOCKS_BEFORE = 4; // enough to hold all that the delivery of a sentence depends on

/** Fires "trace", with the place as its detail, when a pitch curve has arrived. */
export class Takes extends EventTarget {
  #session;
  #sounds = new Recent(24);
  #traces = new Recent(1000);
  #latest = new Recent(1000); // by place, to show until a changed sentence has been measured again
  #pauses = new Recent(20_000); // by place and word, since a marked pause hides the natural one
  #running = new Map();

  constructor(session) {
    super();
    this.#session = session;
  }

  get idle() {
    return !this.#running.size;
  }

  /** Its first part: the `audio`, the times of its `words`, when the sound `before` it ended, and a promise of any `next`. */
  sound(place) {
    const [key, body] = this.#request(place);
    return this.#sounds.get(key) ?? this.#fetch(place, key, body);
  }

  holds(place) {
    return this.#sounds.has(this.#request(place)[0]);
  }

  /** For each word, its times, its `hz` and the `pitch` mark that it had. `stale` if it no longer sounds so. */
  trace(place) {
    const [name, state] = this.#described(place);
    const words = this.#traces.get(state) ?? this.#latest.get(name);
    return words && { words, stale: !this.#traces.has(state) };
  }

  /** The silence after a word when no mark sets it, if that has been heard. */
  naturalPause(place, word) {
    return this.#pauses.get(`${this.#described(place)[0]} ${word.at}`);
  }

  /** Waits until a sentence has been made, whoever cancels it meanwhile. */
  async make(place) {
    try {
      for (let part = await this.sound(place); part && part.words.at(-1).at < place.at; ) part = await part.next;
    } catch (error) {
      if (error.name !== "AbortError") throw error;
      await this.make(place);
    }
  }

  /** Gives the server to one place, or to none. */
  abortAllBut(place) {
    const kept = place && this.#request(place)[0];
    for (const [key, controller] of this.#running) {
      if (key === kept) continue;
      controller.abort();
      this.#running.delete(key);
      this.#sounds.delete(key);
    }
  }

  /** Which sentence it is, and what shapes its pitch. The marks of its neighbours do not. */
  #described({ block, sentence }) {
    const { work } = this.#session;
    const reading = readingOf(work, block);
    const words = reading?.sentences[sentence] ?? [];
    const state = [block, sentence, numberOf(work.whole), reading?.unmarked, ...words.flatMap((word) => [word.written, word.speaker])];
    return [[work.id, block, sentence, ...words.map((word) => word.text)].join(" "), state.join("\0")];
  }

  #request({ block, sentence, sample, voice }) {
    const { blocks, whole } = this.#session.work;
    if (sample) {
      const text = sample.replace(/[!-/:-@[-`{-~]/g, "\\$&");
      return [[sample, voice, numberOf(whole)].join("\0"), { before: "", text, after: "", sentence: 0, whole: { ...whole, voice } }];
    }
    const joined = (start, stop) => textOf(blocks.slice(Math.max(start, 0), stop));
    const [before, text, after] = [joined(block - BLOCKS_BEFORE, block), blocks[block].text, joined(block + 1, block + 2)];
    return [[block, sentence, numberOf(whole), before, text, after].join("\0"), { before, text, after, sentence, whole }];
  }

  #fetch(place, key, body) {
    const [name, state] = this.#described(place);
    const controller = new AbortController();
    let awaited = Promise.withResolvers();
    const { promise } = awaited;
    const receive = async () => {
      const all = [];
      for await (const { data, rate, words, before, curves } of frames("hear", body, controller.signal)) {
        if (curves) {
          const trace = all.map((word, at) => ({ ...word, ...curves[at] }));
          this.#traces.set(state, trace);
          this.#latest.set(name, trace);
          return awaited.resolve(null);
        }
        const samples = new Float32Array(await data.arrayBuffer());
        const audio = new AudioBuffer({ length: samples.length, sampleRate: rate });
        audio.copyToChannel(samples, 0);
        all.push(...words);
        for (const { at, natural } of words) if (natural !== null) this.#pauses.set(`${name} ${at}`, natural);
        const next = Promise.withResolvers();
        next.promise.catch(() => {}); // there may be no listener
        awaited.resolve({ audio, words, before, next: next.promise });
        awaited = next;
      }
    };
    const finish = (error) => {
      if (this.#running.get(key) === controller) {
        this.#running.delete(key);
        if (error) this.#sounds.delete(key);
      }
      if (error) awaited.reject(error);
      else this.dispatchEvent(new CustomEvent("trace", { detail: place }));
    };
    this.#running.set(key, controller);
    this.#sounds.set(key, promise);
    receive().then(finish, finish);
    return promise;
  }
}
