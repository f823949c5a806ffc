"""`tenuto eval control`."""

import sys
from argparse import Namespace

from tenuto.cli.eval_options import narration_of
from tenuto.errors import InputError
from tenuto.evaluation import control, control_report, control_takes, passages
from tenuto.evaluation.report import LANGUAGES, paths, writing
from tenuto.runtime.progress import bar


def run(options: Namespace) -> None:
    settings = narration_of(options)
    if settings.get("rate", 1) != 1:
        raise InputError("--rate is one of the things measured; leave it out")
    evaluator = control.ControlEvaluator(**settings, device=options.device)
    texts = [each.script() for each in passages.read(options.texts)] or [control_takes.own_sentences()]
    languages = [options.language] if options.language else LANGUAGES
    sentences = [
        each
        for language in languages
        for each in control_takes.choose(evaluator.narrator, texts, language, options.sentences)
    ]
    if not sentences:
        kind = LANGUAGES[options.language] + " " if options.language else ""
        raise InputError(f"the texts have no {kind}sentence of 6 to 30 words or characters; give other texts")
    with writing(options.output, "control") as reports:
        as_markers = evaluator.learn_alphabet(sentences[0].language) is not None or options.markers
        with bar("Measuring", len(sentences), shown=True) as drawn:
            for sentence in sentences:
                (evaluator.ask_markers if as_markers else evaluator.ask_marks)(sentence)
                drawn.update()
        facts = {
            "narration": {"engine": "kokoro"} | settings,
            "judges": {"times": "pocketsphinx", "pitch": "Praat"},
            "sentences": len(sentences),
        }
        reports.append(control_report.report(evaluator.findings, as_markers, facts))
    print("\n\n".join(table.markdown() for table in control_report.tables(evaluator.findings, as_markers)))
    print("tenuto: wrote {} and {}".format(*paths(options.output, "control")), file=sys.stderr)
