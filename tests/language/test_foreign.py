import subprocess
import sys

import pytest

import tenuto

SPANISH = "El tren salió de la estación a mediodía, y María se quedó sola en el andén."
FOREIGN = {
    SPANISH: "Spanish",
    "No me gusta la casa, pero a mi hermano le parece muy bonita y no quiere venderla.": "Spanish",
    "Le train est parti à midi, et Marie est restée seule sur le quai de la gare.": "French",
    "Il ne faut pas dire que la situation est simple, car on ne sait pas encore tout.": "French",
    "Der Zug fuhr am Mittag ab, und Maria blieb allein auf dem Bahnsteig zurück.": "German",
    "Die Kinder spielen im Garten. Das Wetter ist heute sehr schön. Der Hund schläft.": "German",
    "Il treno è partito a mezzogiorno e Maria è rimasta da sola sul binario.": "Italian",
    "O comboio partiu ao meio-dia, e a Maria ficou sozinha na estação.": "Portuguese",
    "De trein vertrok om twaalf uur en Maria bleef alleen op het perron achter.": "Dutch",
    "Pociąg odjechał w południe, a Maria została sama na peronie.": "Polish",
    "Chuyến tàu khởi hành vào buổi trưa, và cô ấy ở lại một mình trên sân ga.": "Vietnamese",
    "今日はとても良い天気ですね。明日も駅で会いましょう。": "Japanese",
    "政府は十日、経済対策の基本方針を閣議決定し、来年度予算案の編成作業を本格化させた。": "Japanese",
    "안녕하세요. 오늘 날씨가 정말 좋습니다. 내일 만나요.": "Korean",
    "Поезд ушёл в полдень, и Мария осталась одна на платформе.": "Russian",
    "ट्रेन दोपहर में चली गई और मारिया प्लेटफ़ॉर्म पर अकेली रह गई।": "Hindi",
    "Hola, buenos días. ¿Cómo estás hoy? Espero que todo vaya bien en casa.": "Spanish",
    "Guten Morgen. Wie geht es Ihnen heute? Ich hoffe, dass alles gut ist.": "German",
    SPANISH.upper(): "Spanish",
    "Chapter 1\n\n" + f"{SPANISH}\n\n" * 200 + "This edition was printed in London.": "Spanish",
}
OURS = [
    "Hasta la vista, baby.",
    "C'est la vie, mon ami.",
    "Je ne sais pas pourquoi.",
    "José García, María de la Cruz, Juan Fernández, Carmen Rodríguez, Pedro Sánchez y Lucía Martínez.",
    "Ludwig van Beethoven\nJohann Sebastian Bach\nWolfgang Amadeus Mozart\nCarl Maria von Weber",
    "田中太郎、山田花子、佐藤さくら、鈴木ひかり、高橋あおい、伊藤ゆい",
    "Quercus robur, Fagus sylvatica, Betula pendula, Acer campestre, Fraxinus excelsior.",
    "We ordered spaghetti alla carbonara, tagliatelle al ragù, risotto ai funghi and tiramisù.",
    "Tha' munnot lose no time about it, an' tha' mun tell nowt to nobbut thysen, sithee.",
    "Wee, sleekit, cowrin, tim'rous beastie, O, what a panic's in thy breastie!",
    "I warn't gwyne to let 'em ketch me, en I doan' k'yer who knows it, nuther.",
    "Whan that Aprille with his shoures soote, the droghte of March hath perced to the roote.",
    "She shrugged. “Plus ça change, plus c'est la même chose,” she said, and went back to her book.",
    f"The letter lay on the table, and she read its first line aloud to all of them. {SPANISH} Nobody spoke.",
    "Run kubectl apply, then grep stderr for nginx, systemd, sshd and cron timeouts in /var/log.",
    "學而時習之，不亦說乎？有朋自遠方來，不亦樂乎？人不知而不慍，不亦君子乎？",
    "他在家裏吃飯，然後走到車站，天色已晚。火車中午開走了。",
    "佢哋今日唔得閒，聽日先至嚟我屋企食飯，你嚟唔嚟呀？",
    "她鞠了一躬，说了一句“ありがとうございます”，然后转身走进了车站。",
    "我们用 Kubernetes 和 nginx 部署 backend，再用 grafana 看 latency 和 throughput。",
]


@pytest.mark.parametrize(("text", "name"), FOREIGN.items(), ids=FOREIGN.values())
def test_another_language_is_refused_by_name(text, name):
    with pytest.raises(tenuto.InputError, match=f"seems to be {name}.*--language"):
        tenuto.Narrator().read(text)


@pytest.mark.parametrize("text", OURS)
def test_short_lines_names_dialects_and_foreign_phrases_are_read(text):
    assert list(tenuto.Narrator().read(text).sentences())


def test_a_named_language_insists(command):
    status, out, err = command("read", "--text", SPANISH)
    assert (status, out, err.count("\n")) == (2, "", 1)
    status, out, _ = command("read", "--text", SPANISH, "--language", "en")
    assert (status, out.startswith("El tren")) == (0, True)
    script = tenuto.Narrator(language="en").read(SPANISH)
    assert list(tenuto.Narrator().read(script).sentences()) == list(script.sentences())
    with pytest.raises(tenuto.InputError, match="use en or zh"):
        tenuto.Narrator(language="es")


def test_a_named_language_is_that_of_a_bare_number():
    (sentence,) = tenuto.Narrator(language="zh").read("42").sentences()
    assert sentence.units[0].spoken == "四十二"


def test_ordinary_text_loads_no_detector():
    code = """
import sys, tenuto
tenuto.Narrator().read("Maria walked slowly toward her favourite station yesterday morning.")
tenuto.Narrator().read("火车中午开走了，他只好在候车室里等到第二天早上。")
assert "py3langid" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        "coq au vin\nsoupe à l’oignon gratinée\nmoules marinières et frites\ntarte aux pommes\nconfit de canard",
        "Spaghetti alla carbonara, risotto ai funghi porcini, penne all’arrabbiata, melanzane alla parmigiana, "
        "torta della nonna, gnocchi di patate al pesto.",
        "1. Tacos al pastor\n2. Chiles en nogada\n3. Arroz con pollo\n4. Pastel de tres leches\n5. Sopa de lima",
        "Ludwig van Beethoven\nMiguel de Cervantes y Saavedra\nVincent van der Meer\nJosé dos Santos e Silva",
    ],
)
def test_a_bare_list_of_dishes_or_names_is_read(text):
    assert list(tenuto.Narrator().read(text).sentences())
