"""The doubts of `tenuto read --doubts`, with their places on the page."""

from tenuto.language.doubts import Occurrence, find_doubts
from tenuto.script import RESPELLINGS, Script
from tenuto.server.studio.book import Book
from tenuto.server.studio.views import Json

_MAX_PLACES = 200  # of one word


def doubts(book: Book, script: Script) -> list[Json]:
    """`script` has been pronounced."""
    located = {id(each.paragraph): each for each in book.locate(script)}

    def place(each: Occurrence) -> Json:
        unit = each.unit
        others = zip(each.others, each.others_said, strict=True) if each.text == unit.text else ()
        return {
            **located[id(each.paragraph)].passage(unit.offset, unit.offset + len(unit.text)),
            "said": each.said,
            "others": [
                {"said": said, "notation": name, "sound": sound}
                for mark, said in others
                for name in RESPELLINGS
                if (sound := getattr(mark, name))
            ],
        }

    return [
        {
            "text": doubt.text,
            "kind": doubt.kind,
            "uniform": doubt.is_uniform,
            "count": len(doubt.occurrences),
            "places": list(map(place, doubt.occurrences[:_MAX_PLACES])),
        }
        for doubt in find_doubts(script)
    ]
