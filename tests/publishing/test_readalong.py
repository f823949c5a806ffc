import subprocess
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import tenuto
from tenuto.publishing import Output, publish
from tenuto.script import About, Chapter, Paragraph

TAGS = {"narrator": "Zoë <Z>\n& Co", "series": 'Tales "&" Yarns', "series_part": 2.5}


@pytest.fixture
def script(book, image):
    script = tenuto.parse(f"No heading.\n\n{book}\n\n---\n\nSo *it ends. Or* not.", markdown=True)
    odd = Chapter("<b>&\0", (Paragraph('Is 1 < 2 & "<script>x</script>" ]]> \uffff text? 🙂'),))
    chapters = (*script.chapters, Chapter("", (Paragraph("🙂"),)), odd, Chapter("Empty", ()))
    return replace(script, chapters=chapters, about=About("A & <B>", "Émile", image("JPEG")))


def seconds(clock):
    hours, minutes, rest = clock.split(":")
    return int(hours) * 3600 + int(minutes) * 60 + float(rest)


def test_each_clip_holds_its_own_sentence(hummed, script, sound_of, onsets, tmp_path):
    stream = hummed(script)
    publish(stream, tmp_path / "a.epub")
    said, texts, total = [], [], 0
    with zipfile.ZipFile(tmp_path / "a.epub") as book:

        def xml(name):
            return ElementTree.fromstring(book.read(f"EPUB/{name}"))

        package = xml("package.opf")
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        for item in (items[each.get("idref")] for each in package.iterfind(".//{*}itemref")):
            page = xml(item.get("href"))
            texts += [
                "".join(each.itertext()) for each in page.find("{*}body") if not each.tag.endswith("hr")
            ]
            if overlay := item.get("media-overlay"):
                smil = xml(items[overlay].get("href"))
                sound = sound_of(book.read(f"EPUB/{smil.find('.//{*}audio').get('src')}"))
                end = 0
                for (text, audio), onset in zip(smil.iterfind(".//{*}par"), onsets(sound), strict=True):
                    assert seconds(audio.get("clipBegin")) == end < onset - 0.05
                    end = seconds(audio.get("clipEnd"))
                    assert onset + 0.2 < end
                    name, fragment = text.get("src").split("#")
                    assert name == item.get("href")
                    said.append("".join(page.find(f".//*[@id='{fragment}']").itertext()))
                assert end == pytest.approx(len(sound) / 24_000, abs=0.005)
                assert seconds(package.find(f".//*[@refines='#{overlay}']").text) == end
                total += end
        assert book.read(f"EPUB/{items['cover'].get('href')}") == script.about.cover
        assert [each.text for each in xml("chapter4.xhtml").iterfind(".//{*}em")] == ["it ends.", " ", "Or"]
    assert said == [each.text.replace("\uffff", " ") for each in stream.script.sentences()]
    assert texts == [each.text.replace("\uffff", " ") for each in script.paragraphs()]
    assert seconds(package.find(".//*[@property='media:duration']").text) == pytest.approx(total)
    assert package.find(".//{*}title").text == "A & <B>"
    assert "Synthetic speech" in package.find(".//*[@property='media:narrator']").text


def test_the_same_book_gives_the_same_bytes(hummed, tmp_path):
    for name in "ab":
        publish(hummed("Good evening."), tmp_path / f"{name}.epub")
    data = (tmp_path / "a.epub").read_bytes()
    assert data == (tmp_path / "b.epub").read_bytes()
    assert data[30:58] == b"mimetypeapplication/epub+zip"
    with zipfile.ZipFile(tmp_path / "a.epub") as book:
        assert {entry.date_time[0] for entry in book.infolist()} == {1980}


def test_the_narrator_and_series_are_in_the_package(hummed, tmp_path):
    for _ in range(2):  # a named narrator does not hide that the first file is ours
        publish(hummed("Good evening."), Output(tmp_path / "a.epub", **TAGS))
    with zipfile.ZipFile(tmp_path / "a.epub") as book:
        package = ElementTree.fromstring(book.read("EPUB/package.opf"))

    def refined(element):
        metas = package.iterfind(f".//*[@refines='#{element.get('id')}']")
        return element.text, {each.get("property"): each.text for each in metas}

    assert refined(package.find(".//{*}contributor")) == ("Zoë <Z> & Co", {"role": "nrt"})
    assert refined(package.find(".//*[@property='belongs-to-collection']")) == (
        'Tales "&" Yarns',
        {"collection-type": "series", "group-position": "2.5"},
    )


def test_epubcheck_finds_nothing(hummed, script, tmp_path, program):
    epubcheck = program("epubcheck")
    publish(hummed(script), Output(tmp_path / "a.epub", **TAGS))
    # Debian's is a link to the jar, which only some kernels can run by itself.
    start = ["java", "-XX:TieredStopAtLevel=1", "-jar"] if zipfile.is_zipfile(epubcheck) else []
    done = subprocess.run(
        [*start, epubcheck, "--failonwarnings", tmp_path / "a.epub"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "0 errors / 0 warnings" in done.stdout
