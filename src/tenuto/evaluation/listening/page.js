// Asks one question at a time. A listener's questions and answers are kept in the browser, so a reload loses nothing.
const data = JSON.parse(document.getElementById("data").textContent);

const WORDS = {
  en: {
    title: "Listening test",
    welcome: (count) => `There are ${count} questions. Please use headphones in a quiet place, and keep the volume the same throughout.`,
    privacy: "Nothing is sent from this page. At the end, you save your answers and send them back yourself.",
    start: "Start",
    stress: "Which word was stressed?",
    mos: "How natural does the speech sound?",
    preference: "Which one sounds better?",
    scale: ["Bad", "Poor", "Fair", "Good", "Excellent"],
    noWord: "No word stood out",
    noPreference: "No preference",
    play: "Play",
    hint: "Listen to the end before you answer. You can listen again.",
    unplayable: "This browser cannot play the sound. Please open the file in another.",
    next: "Next",
    progress: (number, count) => `Question ${number} of ${count}`,
    saveEarly: "Save my answers so far",
    thanks: "Thank you",
    send: "Save your answers, and send the file to the person who gave you this test. You can also copy them from the box.",
    save: "Save my answers",
    again: "Start again for another listener",
    sure: "This removes your answers from this browser. Have you saved them?",
  },
  zh: {
    title: "听音测试",
    welcome: (count) => `共 ${count} 题。请在安静的地方戴耳机收听，并全程保持音量不变。`,
    privacy: "本页不会发送任何内容。结束后，请自行保存答案并发回。",
    start: "开始",
    stress: "哪个字或词读得最重？",
    mos: "这段语音听起来有多自然？",
    preference: "哪一段更好听？",
    scale: ["很差", "较差", "一般", "良好", "很好"],
    noWord: "没有突出的字词",
    noPreference: "没有偏好",
    play: "播放",
    hint: "请听完再作答，可以重听。",
    unplayable: "此浏览器无法播放声音，请换一个浏览器打开。",
    next: "下一题",
    progress: (number, count) => `第 ${number} 题，共 ${count} 题`,
    saveEarly: "保存已答的部分",
    thanks: "谢谢",
    send: "请保存答案，并把文件发给邀请您的人。也可以从下框中复制。",
    save: "保存答案",
    again: "换一位听者重新开始",
    sure: "这会从浏览器中删除您的答案。您已经保存了吗？",
  },
};
document.documentElement.lang = navigator.language.startsWith("zh") ? "zh" : "en";
const say = WORDS[document.documentElement.lang];

function shuffled(items) {
  const keyed = items.map((item) => [Math.random(), item]);
  return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

// The clips of each question that a text gives. A stress is asked of one only, as a second hearing would give it away.
const CLIPS = {
  stress: ({ clips, words }) => (words ? [shuffled(clips).slice(0, 1)] : []),
  mos: ({ clips }) => clips.map((clip) => [clip]),
  preference: ({ clips }) => clips.flatMap((a, at) => clips.slice(at + 1).map((b) => shuffled([a, b]))),
};

function newSitting() {
  const ask = (task) => shuffled(data.texts.flatMap(CLIPS[task])).map((clips) => ({ task, clips }));
  const listener = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  return { listener, questions: data.tasks.flatMap(ask), answers: [] };
}

// A browser may refuse storage to a local file. The test then lasts as long as its tab.
function stored(action) {
  try {
    return action(localStorage, `listening ${data.heading.test}`);
  } catch {
    return null;
  }
}

let sitting = stored((store, name) => JSON.parse(store.getItem(name))) ?? newSitting();
const player = new Audio();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const button = (label, onclick, className = "") => element("button", { onclick, className }, label);
const row = (...children) => element("div", { className: "row" }, ...children);
const note = (text) => element("p", { className: "note" }, text);

function show(title, ...children) {
  player.pause();
  const heading = element("h1", { tabIndex: -1 }, title);
  document.querySelector("main").replaceChildren(heading, ...children);
  heading.focus();
}

const answersText = () => JSON.stringify({ ...data.heading, listener: sitting.listener, answers: sitting.answers });

function save() {
  const href = URL.createObjectURL(new Blob([answersText()], { type: "application/json" }));
  element("a", { href, download: `answers-${sitting.listener}.json` }).click();
}

function goOn() {
  stored((store, name) => store.setItem(name, JSON.stringify(sitting)));
  const question = sitting.questions[sitting.answers.length];
  question ? showQuestion(question) : showEnd();
}

// The controls for each task. `choice` makes a button that gives an answer.
const CHOICES = {
  stress(choice, [clip]) {
    const { words, gaps } = data.texts.find(({ clips }) => clips.includes(clip));
    const line = words.flatMap((word, at) => [gaps[at], choice(word, at)]);
    return [element("p", { className: "words" }, ...line, gaps.at(-1)), row(choice(say.noWord, null))];
  },
  mos(choice) {
    const steps = say.scale.map((label, at) => choice(`${at + 1} ${label}`, at + 1));
    return [element("div", { className: "row scale" }, ...steps.reverse())];
  },
  preference: (choice) => [row(choice("A", 0), choice("B", 1), choice(say.noPreference, null))],
};

function showQuestion({ task, clips }) {
  const choices = [];
  const hint = note(say.hint);
  const next = Object.assign(button(say.next, null, "main"), { disabled: true });

  function choice(label, answer) {
    const made = button(label, () => {
      for (const each of choices) each.setAttribute("aria-pressed", each === made);
      next.disabled = false;
      next.onclick = () => {
        sitting.answers.push({ task, clips, answer });
        goOn();
      };
    });
    choices.push(Object.assign(made, { disabled: true }));
    return made;
  }

  function play(at) {
    plays.forEach((each, other) => each.classList.toggle("playing", other === at));
    player.src = `data:audio/flac;base64,${data.audio[clips[at]]}`;
    player.onended = () => {
      plays[at].className = "heard";
      heard.add(at);
      for (const each of choices) each.disabled = heard.size < clips.length;
    };
    player.play().catch((error) => {
      if (error.name !== "AbortError") hint.textContent = say.unplayable;
    });
  }

  const heard = new Set();
  const plays = clips.map((_, at) => button(clips.length > 1 ? `${say.play} ${"AB"[at]}` : say.play, () => play(at)));
  const [done, count] = [sitting.answers.length, sitting.questions.length];
  show(
    say[task],
    hint,
    row(...plays),
    ...CHOICES[task](choice, clips),
    row(next, ...(done ? [button(say.saveEarly, save)] : [])),
    element("progress", { value: done, max: count }),
    note(say.progress(done + 1, count)),
  );
}

function showWelcome() {
  const welcome = element("p", {}, say.welcome(sitting.questions.length));
  show(say.title, welcome, note(say.privacy), row(button(say.start, goOn, "main")));
}

function showEnd() {
  const again = button(say.again, () => {
    if (!confirm(say.sure)) return;
    sitting = newSitting();
    showWelcome();
  });
  const box = element("textarea", { value: answersText(), readOnly: true, rows: 4, ariaLabel: say.save });
  show(say.thanks, element("p", {}, say.send), row(button(say.save, save, "main"), again), box);
}

sitting.answers.length ? goOn() : showWelcome();
