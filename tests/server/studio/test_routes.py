"""What the page calls, against a real server."""

import json
import tempfile
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tenuto
from tenuto.engines.kokoro.planner import Planner
from tenuto.narration.chunks import Break
from tenuto.publishing import acx
from tenuto.server.narrators import Narrators
from tenuto.server.studio import left_out
from tenuto.server.studio.book import Book
from tenuto.server.studio.comments import comment_for
from tenuto.server.studio.passage import PassageReader
from tenuto.server.studio.source_blocks import split

WHOLE = {"language": "en", "voice": "", "context": ""}
STORY = (
    "## One\n\nShe came. [Who?]{voice=reed} Nobody [knew]{pause=300ms}. [Go.]{voice=reed}\n\n"
    "[]{pause=900ms}He [left]{pitch=+3st}.\n\n### Later\n\n你好。 It rained.\n"
)


def frames(response):
    assert response.status_code == 200, response.text
    rest, found = response.content, []
    while rest:
        line, _, rest = rest.partition(b"\n")
        frame = json.loads(line)
        frame["data"], rest = rest[: frame.get("size", 0)], rest[frame.get("size", 0) :]
        found.append(frame)
    return found


def hear(server, text, sentence=0, before="", after="", whole=WHOLE):
    body = {"before": before, "text": text, "after": after, "sentence": sentence, "whole": whole}
    return server.http.post("/studio/hear", json=body)


def opened(server, text, name=""):
    return server.http.post("/studio/open", params={"name": name}, content=text)


PARTS = [
    *(
        "# Top\n",
        "### Low\n",
        "Under\n===\n",
        "<!-- chapter: Quiet -->\n",
        "* * *\n",
        "A note[^n], see.\n",
        "[^n]: It is long.\n",
        "\n",
        "\n",
        "\n",
    ),
    *("Plain [words]{pitch=2}.\n", "- an item\n", "1. first\n", "> quoted\n", "```\ncode\n\nmore\n```\n"),
    *(
        "See [this][a].\n",
        "[a]: /b.html\n",
        "<!-- a\n\nnote -->\n",
        "这是2个字。\n",
        "12\n",
        "| a |\n|---|\n",
    ),
]


@given(st.lists(st.sampled_from(PARTS), max_size=12))
def test_blocks_read_apart_as_they_do_together(parts):
    text = "---\nvoice: reed\n---\n\n" + "".join(parts) + "\nLast.\n"
    cut, narrator = split(text), tenuto.Narrator()
    together = narrator.read(tenuto.parse(text, markdown=True))
    apart = [PassageReader(narrator, cut.whole).marked(block.text).script for block in cut.blocks]

    def said(script):
        return [
            (each.text, [x.phonemes + x.after for y in each.sentences for x in y.units])
            for each in script.paragraphs()
        ]

    assert "".join(block.text for block in cut.blocks) == text
    assert [each for script in apart for each in said(script)] == said(together)
    assert [x.title for x in cut.blocks if x.title is not None] == [x.title for x in together.chapters]


def test_a_wrong_mark_spoils_only_its_own_block(fake):
    work = opened(fake, "Fine.\n\nSo [bad]{pitch=99}.\n\nΕλλάδα\n", "a.md").json()
    texts = [block["text"] for block in work["blocks"]]
    fine, bad, greek = fake.http.post("/studio/read", json={"texts": texts, "whole": work["whole"]}).json()
    assert fine["paragraphs"][0]["sentences"][0][0]["text"] == "Fine"
    assert bad["error"].startswith("line 1, column 9: pitch=+99st is out of range")
    assert greek["paragraphs"][0]["unspoken"] == ["Ελλάδα"]
    assert hear(fake, texts[0], after=texts[1]).status_code == 200


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "Chapter 1\r\n\r\nCafé noir.\r\n".encode("utf-16")),
        ("../../a.html", "<h1>Chapter 1</h1><p>Café noir.</p>".encode()),
        ("a.MD", "\ufeff## Chapter 1\r\n\r\nCafé noir.\r\n".encode()),
    ],
)
def test_a_file_opens_as_markdown(fake, name, data):
    work = opened(fake, data, name).json()
    assert (work["name"], work["blocks"][0]["title"]) == ("a", "Chapter 1")
    assert work["blocks"][1]["text"] == "Café noir.\n"


@pytest.mark.parametrize(("name", "data"), [("my.epub", b"not a zip"), ("my.txt", b""), ("my.md", b" \n")])
def test_a_bad_file_is_refused_by_its_own_name(fake, name, data):
    refusal = opened(fake, data, name)
    assert refusal.status_code == 400
    assert refusal.json()["error"]["message"].startswith(f"{name}: ")


def test_no_route_opens_a_voice_that_is_not_offered(fake, tmp_path):
    voice = tmp_path / "af_mine.bin"
    voice.write_bytes(bytes(1024))
    text, target = f'[Hi]{{voice="{voice.as_posix()}"}}.', {"start": 0, "end": 2, "whole": WHOLE}
    refusals = [
        hear(fake, text),
        hear(fake, "Hi.", whole={**WHOLE, "voice": str(voice)}),
        fake.http.post("/studio/mark", json={"text": "Hi.", "name": "voice", "value": str(voice), **target}),
        fake.http.post("/studio/voice", json={"text": "Hi.", "voice": str(voice)}),
        fake.http.post("/studio/voice", json={"text": "Hi.", "voice": str(voice), "speaker": "A"}),
        hear(fake, "[Hi]{speaker=A}.", whole={**WHOLE, "cast": [["A", str(voice)]]}),
        fake.http.post("/studio/export", json={"text": text, "name": "a", "format": "wav"}),
    ]
    assert all(each.status_code == 400 and "this server has no voice" in each.text for each in refusals)


def test_only_the_studios_own_files_are_served(fake):
    assert "default-src 'none'" in fake.http.get("/").headers["content-security-policy"]
    assert fake.http.get("/studio/static/main.js").headers["content-type"].startswith("text/javascript")
    assert fake.http.get("/studio/static/..%2Fpage.py").status_code == 404


def test_a_sentence_is_made_with_just_the_one_that_leads_into_it(fake, humming):
    humming.said.clear()
    frames(hear(fake, "Red. Green. Blue. Pink. Grey.\n\n", 3, before="Black.\n\n", after="White.\n"))
    assert sorted(humming.said) == ["blue", "pink"]


def test_a_long_sentence_is_sent_part_by_part(fake, humming):
    text = "Red, " + "green " * 60 + "blue, " + "pink " * 50 + "halt."
    body = {"before": "", "text": text, "after": "", "sentence": 0, "whole": WHOLE}
    with fake.http.stream("POST", "/studio/hear", json=body) as response:
        assert json.loads(next(response.iter_lines()))["words"][0]["at"] == 0
        assert "halt" not in humming.said
    humming.go.set()
    *parts, last = frames(hear(fake, text))
    assert len(parts) > 1
    assert sum(len(part["words"]) for part in parts) == len(last["curves"]) == 113


def test_an_export_gives_way_to_edits(fake, humming, eventually, monkeypatch):
    monkeypatch.setattr("tenuto.server.queue._HUSH", 3600)
    edit = {"text": "Edited.", "start": 0, "end": 1, "name": "pitch", "value": 2, "whole": WHOLE}
    text = fake.http.post("/studio/mark", json=edit).json()["text"]
    with fake.http.stream("POST", "/studio/export", json={"text": "Later.", "name": "a", "format": "wav"}):
        frames(hear(fake, text))
    eventually(lambda: not len(fake.queue))
    assert humming.said == ["edited"]


def test_a_text_past_the_limit_gets_413(fake, monkeypatch):
    monkeypatch.setattr("tenuto.server.studio.requests.MAX_BYTES", 10)
    assert hear(fake, "Rather too long.").status_code == 413
    assert fake.http.post("/studio/read", json={"texts": ["Short."] * 2, "whole": WHOLE}).status_code == 413


SCRAPS = st.lists(
    st.sampled_from([*PARTS, *"[]{}*\r\0好 ", "<speak>", "</speak>", "\ud800"]), max_size=5
).map("".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(text=SCRAPS, before=SCRAPS, start=st.integers(-1, 5))
def test_no_text_is_the_servers_fault(fake, text, before, start):
    body = {"text": text, "texts": [text], "before": before, "after": "", "sentence": 0, "whole": WHOLE}
    body |= {"start": start, "end": 9, "name": "say", "value": "so", "instruction": "louder", "voice": "reed"}
    body |= {"query": before, "word": before, "sound": "so", "items": [0, 1]}
    edits = ("split", "read", "mark", "clear", "instruct", "voice", "lexicon", "hear")
    for path in (*edits, "find", "doubts", "speakers", "cast", "left-out", "put-back"):
        response = fake.http.post(
            f"/studio/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"}
        )
        assert response.status_code in (200, 400), path
        assert b"server_error" not in response.content, path


def test_a_cancelled_export_stops_and_leaves_no_file(fake, humming, eventually, monkeypatch, tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    body = {"text": "Start. Halt. " + "More. " * 50 + "Finish.", "name": "a", "format": "mp3"}
    with fake.http.stream("POST", "/studio/export", json=body):
        assert humming.halted.acquire(timeout=60)
        assert list(folder.iterdir())
    eventually(lambda: all(job.stopped for job in fake.queue._jobs))
    humming.go.set()
    eventually(lambda: not len(fake.queue))
    assert "finish" not in humming.said
    assert not list(folder.iterdir())


def test_an_export_that_fails_midway_says_so(fake):
    body = {"text": "Start. Crash.", "name": "a", "format": "wav"}
    assert frames(fake.http.post("/studio/export", json=body))[-1]["error"]["type"] == "server_error"


def test_sentences_the_export_and_the_download_all_sound_the_same(real, command, tmp_path):
    post = real.http.post
    text = post("/studio/voice", json={"text": STORY, "voice": "celesta"}).json()["text"]
    work = post("/studio/split", json={"text": text}).json()
    texts = [block["text"] for block in work["blocks"]]
    views = post("/studio/read", json={"texts": texts, "whole": work["whole"]}).json()
    heard = [
        frames(hear(real, texts[at], number, "".join(texts[:at]), "".join(texts[at + 1 :]), work["whole"]))[0]
        for at, view in enumerate(views)
        for number in range(len(view["paragraphs"][0]["sentences"]))
    ]
    *progress, file = frames(post("/studio/export", json={"text": text, "name": "a", "format": "wav"}))
    (tmp_path / "export.wav").write_bytes(file["data"])
    (tmp_path / "a.md").write_bytes(text.encode())
    assert command("speak", tmp_path / "a.md", "-o", tmp_path / "a.wav", "--no-cache")[0] == 0

    spoken, rate = soundfile.read(tmp_path / "a.wav")
    assert np.array_equal(soundfile.read(tmp_path / "export.wav")[0], spoken)
    assert (progress[0]["progress"], progress[-1]["progress"]) == (0, 1)
    # Laid out as the page's player does it.
    played, last_sound = np.zeros(len(spoken)), None
    for take in heard:
        zero = last_sound - take["before"] if last_sound else Break.START.pause - take["words"][0]["start"]
        samples = np.frombuffer(take["data"], "<f4")
        played[round(zero * rate) :][: len(samples)] += samples
        last_sound = zero + take["words"][-1]["end"]
    assert np.abs(played - spoken).max() < 1e-4  # a 16-bit file's rounding


def test_an_edit_of_marks_plans_nothing_again(real, monkeypatch):
    frames(hear(real, "Rain fell. We stayed in.", 1))
    monkeypatch.setattr(Planner, "plan", None)
    assert frames(hear(real, "Rain fell. We [stayed]{pitch=+2st} in.", 1))[-1]["curves"]


def test_the_curve_shows_a_marked_pitch(real):
    def hz(text):
        curves = frames(hear(real, text))[1]["curves"]
        return np.array([np.median([each for each in curve["hz"] if each]) for curve in curves])

    change = 12 * np.log2(hz("We all [know]{pitch=+5st} your name.") / hz("We all know your name."))
    assert change == pytest.approx([0, 0, 5, 0, 0], abs=1.5)


def texts_of(response):
    assert response.status_code == 200, response.text
    return [block["text"] for block in response.json()["blocks"]]


def survey(server, path, text, **fields):
    """The answer, and the text with any blocks that it rewrote."""
    cut = server.http.post("/studio/split", json={"text": text})
    body = {"texts": (texts := texts_of(cut)), "whole": cut.json()["whole"], **fields}
    answer = server.http.post(f"/studio/{path}", json=body).json()
    changed = answer["texts"] if path in ("cast", "put-back") else {}
    return answer, "".join(changed.get(str(at), each) for at, each in enumerate(texts))


def test_the_first_releases_download_loses_only_its_narrators_spans(fake):
    old = (Path(__file__).parents[2] / "released/studio.md").read_text("utf-8")
    text = "".join(texts_of(opened(fake, old, "a.md")))
    assert (
        text
        == "---\nvoice: reed\n---\n\n## One\n\nIt [rained]{pitch=+1st}. See this.\n\n## Two\n\n这一行字。\n"
    )
    new = "---\nvoice: reed\n---\n\n[Hi.]{voice=reed}\n\n<!-- mine -->\n"
    assert "".join(texts_of(opened(fake, new, "a.md"))) == new


def test_markdowns_own_asides_are_put_back_and_nothing_else_changes(fake):
    text = "A.[^1] It ~~was~~ is.\n\n<!-- *So* -->\n\nSee [x](a.html).\n\n[^1]: For *days*.\n"
    listed, _ = survey(fake, "left-out", text)
    assert [each["text"] for each in listed if each["sayable"]] == ["was", "*So*", "[^1]: For *days*."]
    _, changed = survey(fake, "put-back", text, items=list(range(9)))
    assert (
        changed == "A.[^1] It was is.\n\n\\*So\\*\n\nFor *days*.\n\nSee [x](a.html).\n\n[^1]: For *days*.\n"
    )
    assert not any(each["sayable"] for each in survey(fake, "left-out", changed)[0])
    noted = fake.http.post("/studio/open?name=a.md&notes=true", content=text)
    assert "".join(texts_of(noted)) == text.replace("See", "For *days*.\n\nSee")


@given(
    st.lists(st.sampled_from([*"-<>!`^[]{}*\\&;)( a", "-->", "<!--", "[^1]: ", "&amp;", "```"]), max_size=8)
)
def test_any_left_out_text_is_silent_and_comes_back_as_it_was(parts):
    words = " ".join(f"x{''.join(parts)}".split())
    book = Book([f"A.[^1]\n\n{comment_for('odd (one)', words)}\n\n", "B.\n"])
    script = tenuto.parse(book.text, markdown=True)
    assert [each.text for each in script.paragraphs()] == ["A.[^1]", "B."]
    assert [(x["reason"], x["text"]) for x in left_out.listing(book, script)] == [("odd (one)", words)]
    back = tenuto.parse(left_out.put_back(book, script, {0})[0], markdown=True)
    assert [each.text for each in back.paragraphs()] == ["A.[^1]", words]


@pytest.mark.parametrize("name", ["franklin-autobiography-endnotes.epub", "the-time-machine-gutenberg.txt"])
def test_a_real_book_opens_with_the_same_words_and_all_that_was_left_out(fake, shared, name):
    path = shared / "books" / name
    script, text = tenuto.load(path), "".join(texts_of(opened(fake, path.read_bytes(), name)))
    again = tenuto.parse(text, markdown=True)
    assert [x.text for x in again.paragraphs()] == [x.text for x in script.paragraphs()]
    assert [x.title for x in again.chapters] == [x.title for x in script.chapters]
    assert {x["reason"] for x in survey(fake, "left-out", text)[0]} == {x.reason for x in script.left_out}
    assert "-->\n" in text[-9:]  # the licence is at the end, where it was


def test_no_character_is_given_the_servers_own_voice(serve, fake):
    text = '"Yes," said Mr. Brown.\n\n"No," said Mr. Brown.\n'
    ((_, usual),) = survey(fake, "cast", text)[0]["settings"]["cast"]
    ((_, other),) = survey(serve(Narrators(usual)), "cast", text)[0]["settings"]["cast"]
    assert other and other != usual


def test_casting_keeps_what_the_user_has_settled_and_silences_a_scripts_labels(fake):
    text = '---\ncast:\n  Mary: reed\n---\n\n"[No]{speaker=narrator}," said Mary.\n\n"Yes," said Mary.\n'
    assert survey(fake, "cast", text)[1] == text.replace("Yes", "[Yes]{speaker=Mary}")
    play = "ANN: Come in.\n\nBOB: No.\n\nANN: Please.\n\nBOB: Very well.\n"
    answer, cast = survey(fake, "cast", play)
    script = tenuto.parse(cast, markdown=True)
    assert [each.text for each in script.paragraphs()] == ["Come in.", "No.", "Please.", "Very well."]
    assert len({role for _, role in answer["settings"]["cast"]}) == 2


def test_casting_proposes_the_voices_of_the_servers_own_model(fake, monkeypatch):
    asked, describe = [], tenuto.engines.describe
    survey(fake, "cast", text := '"Yes," said Mary.\n')
    fake.app.state.service.narrators.model = "mine"
    monkeypatch.setattr("tenuto.engines.describe", lambda name, model: asked.append(model) or describe(name))
    survey(fake, "cast", text)
    assert asked == ["mine"]


def test_a_wrong_entry_is_refused_and_never_reaches_the_lexicon(fake):
    for word, notation, sound in [
        ("Ann", "say", "Ελλάδα ☃"),
        ("银行", "pinyin", "yin2"),
        ("a]b", "say", "x"),
    ]:
        body = {"text": "Hi.", "word": word, "notation": notation, "sound": sound}
        assert fake.http.post("/studio/lexicon", json=body).status_code == 400, word


def test_an_acx_export_keeps_its_rules(fake, tmp_path):
    body = {"text": "## A\n\nGo on.\n\n## B\n\nStop.", "name": "../a/b", "format": "mp3", "layout": "acx"}
    archive = frames(fake.http.post("/studio/export", json=body | {"subtitles": "vtt"}))[-1]
    with zipfile.ZipFile(BytesIO(archive["data"])) as files:
        files.extractall(tmp_path / "acx")
    assert (tmp_path / "acx/a b.vtt").exists()
    assert [acx.measure(each).broken_rules() for each in (tmp_path / "acx").glob("*.mp3")] == [[], []]


@pytest.mark.parametrize(
    ("format", "sign"), [("epub", b"epub+zip"), ("opus", b"OpusHead"), ("m4a", b"M4A "), ("flac", b"fLaC")]
)
def test_an_export_has_the_format_that_was_chosen(fake, format, sign):
    file = frames(fake.http.post("/studio/export", json={"text": "Go.", "name": "a", "format": format}))[-1]
    assert file["suffix"] == f".{format}"
    assert sign in file["data"][:64]


def test_notes_that_say_the_same_are_put_back_one_by_one(fake):
    text = "Ibid.\n\nA.[^1]\n\nB.[^2]\n\n[^1]: Ibid.\n[^2]: Ibid.\n"
    for left in (["[^1]: Ibid.", "[^2]: Ibid."], ["[^1]: Ibid."], []):
        listed, _ = survey(fake, "left-out", text)
        assert [each["text"] for each in listed if each["sayable"]] == left
        _, text = survey(fake, "put-back", text, items=[len(listed) - 1])
    said = [each.text for each in tenuto.parse(text, markdown=True).paragraphs()]
    assert said == ["Ibid.", "A.", "Ibid.", "B.", "Ibid."]


@pytest.mark.parametrize(
    "front",
    [
        "---\ncast:\n  - Ann Lee\n---",
        "---\ncast: Ann, Bob\n---",
        "---\ncast:\n  Ann: reed\n  Bob:\n    age: 9\n---",
        '+++\ncast = ["Ann Lee"]\n+++',
        "+++\n[cast.Bob]\nage = 9\n+++",
    ],
)
def test_a_cast_field_that_holds_something_else_is_never_written_over(fake, front):
    body = {"text": f"{front}\n\nHi.\n", "voice": "reed"}
    refusal = fake.http.post("/studio/voice", json=body | {"speaker": "Cy"})
    assert "rename that field" in refusal.json()["error"]["message"]
    assert fake.http.post("/studio/voice", json=body).json()["settings"]["voice"] == "reed"
