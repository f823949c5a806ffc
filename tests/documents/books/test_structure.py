"""Fractions, powers, signs, struck text and drop caps keep their meaning. The readings are model-labelled."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tenuto
from tenuto.documents import as_markdown, parse
from tenuto.language import pronounce

FAULTS = Path(__file__).parents[2] / "faults"


def said(script):
    script = pronounce(script)
    assert not script.unspoken
    return "|".join(
        ("" if sentence.language == "zh" else " ").join(unit.spoken for unit in sentence.units)
        for sentence in script.sentences()
    )


def listed(script):
    return [(each.text, each.reason) for each in script.left_out]


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*parts):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in parts)}</w:p>"


def m(tag, **parts):
    inner = (
        f"<m:{name}>{text if '<' in text else math_run(text)}</m:{name}>" for name, text in parts.items()
    )
    return f"<m:{tag}>{''.join(inner)}</m:{tag}>"


def math_run(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def equation(*parts):
    return f"<m:oMath>{''.join(part if '<' in part else math_run(part) for part in parts)}</m:oMath>"


def field(code):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{end}"


UP, DOWN = (f'<w:vertAlign w:val="{name}script"/>' for name in ("super", "sub"))


@pytest.mark.parametrize(
    ("name", "expected", "left_out"),
    [
        ("equations.docx", "Add one half cup then ten cubed grains and the square root of nine eggs", []),
        ("mathml.html", "Solve one half plus ten cubed plus the square root of nine now", []),
        ("superscript.pdf", "The dose is ten to the sixth cells in five cubic centimeters of water", []),
        (
            "symbol-font.docx",
            "It was twenty degrees Celsius outside|Take five micrograms a day|The room is three times four metres|"
            "It is ten plus or minus two long|The ratio is pi exactly|The alpha wave came first",
            [],
        ),
        (
            "strike-symbol.docx",
            "It is true|Take five micrograms daily|Take five micrograms daily",
            [("not", "deleted text")],
        ),
        (
            "drop-cap-space.html",
            "Silence fell on the boat|Nobody spoke|The river rose|When dawn came we left",
            [],
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_sample_files(name, expected, left_out):
    script = tenuto.load(FAULTS / name)
    assert (said(script), listed(script)) == (expected, left_out)


X2 = "<msup><mi>x</mi><mn>2</mn></msup>"
MATHML = [
    ("<mfrac><mn>3</mn><mn>2</mn></mfrac>", "three halves", "二分之三"),
    ("<mfrac><mn>22</mn><mn>7</mn></mfrac>", "twenty-two over seven", "七分之二十二"),
    ("<mn>2</mn><mfrac><mn>2</mn><mn>5</mn></mfrac>", "two and two fifths", "二又五分之二"),
    ("<mfrac><mi>a</mi><mi>b</mi></mfrac>", "A over B", "B分之A"),
    ("<msup><mn>100</mn><mn>5</mn></msup>", "one hundred to the fifth", "一百的五次方"),
    (
        "<msup><mn>2</mn><mrow><mo>−</mo><mn>3</mn></mrow></msup>",
        "two to the power of minus three",
        "二的负三次方",
    ),
    ("<msup><mn>2</mn><mi>n</mi></msup>", "two to the power of N", "二的N次方"),
    (
        f"<mn>2</mn><mi>m</mi><mo>-</mo>{X2}<mo>=</mo><mi>π</mi>",
        "two M minus X squared equals pi",
        "二M减X的平方等于派",
    ),
    ("<mroot><mn>27</mn><mn>3</mn></mroot>", "the cube root of twenty-seven", "三次根号二十七"),
    ("<msubsup><mi>v</mi><mn>0</mn><mn>2</mn></msubsup>", "V sub zero squared", "V下标零的平方"),
    (
        "<mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow></mfrac>",
        "one over open bracket X plus one close bracket",
        "左括号X加一右括号分之一",
    ),
    (
        "<msqrt><mn>2</mn></msqrt><mi>x</mi>",
        "open bracket the square root of two close bracket X",
        "左括号根号二右括号X",
    ),
    (f"<semantics>{X2}<annotation>x^2</annotation></semantics>", "X squared", "X的平方"),
    ("<mi>x</mi><mo>=</mo><mn>50</mn><mi>%</mi>", "X equals fifty percent", "X等于百分之五十"),
    ("<msup><mn>30</mn><mo>∘</mo></msup>", "thirty degrees", "三十度"),
]


@pytest.mark.parametrize(("markup", "english", "mandarin"), MATHML, ids=[each[1] for each in MATHML])
def test_mathml_is_said_in_the_language_around_it(html, markup, english, mandarin):
    script = html(f"<p>We get <math>{markup}</math> here.")
    assert said(script) == f"We get {english} here"
    assert said(parse(as_markdown(script), markdown=True)) == f"We get {english} here"
    assert said(html(f"<p>结果是<math>{markup}</math>。")).replace(" ", "") == f"结果是{mandarin}"
    alone = html(f"<p>请看下面的式子。<p><math display=block>{markup}</math>")
    assert said(alone).replace(" ", "") == f"请看下面的式子|{mandarin}"


@pytest.mark.parametrize(
    "markup",
    [
        f"<msubsup><mo>∫</mo><mn>0</mn><mn>1</mn></msubsup>{X2}",
        "<munderover><mo>∑</mo><mn>1</mn><mn>9</mn></munderover><mi>k</mi>",
        "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>",
        '<mfrac linethickness="0px"><mn>5</mn><mn>2</mn></mfrac>',
        "<mover><mn>3</mn><mo>¯</mo></mover>",
        f"<mfrac><mrow><mi>b</mi><mo>±</mo><msqrt>{X2}<mo>-</mo><mn>4</mn></msqrt></mrow><mn>2</mn></mfrac>",
        "<msup><mi>sin</mi><mrow><mo>-</mo><mn>1</mn></mrow></msup><mi>x</mi>",
        "<mfrac><mn>1</mn></mfrac>",
        "<mi>x</mi><mo>+</mo>" * 5000,
        "<msqrt>" * 190 + "<mn>2</mn>" + "</msqrt>" * 190,
    ],
    ids=lambda value: value[:30],
)
def test_a_formula_that_cannot_be_read_is_listed_with_its_place(html, markup):
    script = html(f"<p>We get\n<math>{markup}</math> here.")
    (item,) = script.left_out
    assert (said(script), item.reason, str(item.place)) == ("We get here", "formula", "line 2, column 1")
    assert item.text


LEAVES = st.sampled_from(
    [*"0179axIAπ+-−=<()[],;.!′°%|∑ ", "12.5", "1,000", "sin", "log", "cm", "速度", "9" * 30, "Ά"]
)
TREES = st.recursive(
    st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["mi", "mn", "mo", "mtext"]), LEAVES),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format,
        st.sampled_from(["mrow", "mfrac", "msup", "msub", "msubsup", "msqrt", "mroot", "mfenced"]),
        st.lists(inner, max_size=3).map("".join),
    ),
    max_leaves=6,
)


@settings(max_examples=300, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(TREES, st.sampled_from([("We get ", " here."), ("结果是", "了。")]))
def test_any_formula_is_said_whole_or_listed(html, tree, around):
    script = pronounce(html(f"<p>{around[0]}<math>{tree}</math>{around[1]}"))
    assert not script.unspoken
    assert {each.reason for each in script.left_out} <= {"formula"}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            "It is 6.02 × 10<sup>23</sup> atoms",
            "It is six point zero two times ten to the twenty-third atoms",
        ),
        (
            "It is 1.5<sup>2</sup> or 365<sup>3</sup>",
            "It is one point five squared or three hundred sixty-five cubed",
        ),
        (
            "So a<sup>2</sup> + <i>b</i><sup>2</sup> = R<sup>2</sup>",
            "So a squared plus b squared equals R squared",
        ),
        (
            "Of 2<i><sup>n</sup></i><sup>+1</sup> ways",
            "Of two to the power of open bracket N plus one close bracket ways",
        ),
        (
            "Of 10<sup>-</sup><sup>1</sup><b><sup>2</sup></b> at V<sub>max</sub>",
            "Of ten to the power of minus twelve at V sub max",
        ),
        (
            'Of <math><mn>5</mn><msup><mrow><mi mathvariant="normal">c</mi><mtext>m</mtext></mrow>'
            "<mn>3</mn></msup></math>",
            "Of five cubic centimeters",
        ),
        ("So <math><mi>x</mi><mo>=</mo><mn>2</mn><mo>.</mo></math> It is.", "So X equals two|It is"),
        ("It costs $5<sup>99</sup> now", "It costs five dollars ninety-nine now"),
        ("Some 10<sup>3</sup> kg fell", "Some ten cubed kilograms fell"),
        ("Of 2<sup><i>k</i></sup> ways", "Of two to the power of K ways"),
        ("It is e<sup>x<sup>2</sup></sup> now", "It is e to the power of X squared now"),
        ("It is 10<sup>2.5</sup> now", "It is ten to the power of two point five now"),
        ("Take <sup>5</sup>/<sub>4</sub> of it", "Take five quarters of it"),
        ("Take 101<sub>2</sub> of CO<sub>2</sub>", "Take one hundred one base two of C O two"),
        ("On the 4<sup>th</sup>, M<sup>r</sup> Lee came", "On the fourth Mister Lee came"),
        (
            "约有10<sup>-9</sup>米，x<sup>2</sup>+y<sup>2</sup>=25。",
            "约有十的负九次方米x的平方加y的平方等于二十五",
        ),
        ("加入1<sup>1</sup>/<sub>2</sub>杯水。", "加入一又二分之一杯水"),
        ("Take 5 <font face=Symbol>m</font>g<p>More", "Take five micrograms|More"),
        (
            "<style>.s{font-family:'Symbol',serif}</style>At 9<b class=s>&#176;</b>C, <b class=s>D</b> fell",
            "At nine degrees Celsius delta fell",
        ),
        ("Take 5 &#xF06D;g daily", "Take five micrograms daily"),
        ("<span style='font-family:Segoe UI Symbol'>Some</span> words", "Some words"),
    ],
    ids=lambda value: value[:30],
)
def test_html_scripts_and_signs(html, markup, expected):
    script = html(f"<p>{markup}")
    assert (said(script), listed(script)) == (expected, [])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (p("Cut ", equation("3", m("f", num="5", den="8")), " inches."), "Cut three and five eighths inches"),
        (p("So ", equation("E=m", m("sSup", e="c", sup="2")), "."), "So E equals M C squared"),
        (p("So ", equation(m("rad", deg="4", e="16"), "=2")), "So the fourth root of sixteen equals two"),
        (
            p("So ", equation(m("sSup", e=m("d", e="x-1"), sup="3"))),
            "So open bracket X minus one close bracket cubed",
        ),
        (
            p("面积是", equation(m("f", num="2", den="3"), "+", m("rad", e="5")), "。"),
            "面积是三分之二加根号五",
        ),
        (p("有10", run("8", UP), "个。"), "有十的八次方个"),
        (
            p("Of 10", run("1", UP), run("2", UP + "<w:b/>"), " in H", run("2", DOWN), "O"),
            "Of ten to the twelfth in H two O",
        ),
        (p("Add ", field(r"EQ \f(3,4)"), " cup"), "Add three quarters cup"),
        (p(field(r"EQ \* jc2 \o\ad(\s\up 9(),汉)"), "字"), "汉字"),
        (p("Take 5 ", field(r'SYMBOL 109 \f "Symbol" \s 10'), "g"), "Take five micrograms"),
        (
            p("If x ", '<w:r><w:sym w:font="Symbol" w:char="f0b3"/></w:r>', " 2"),
            "If x greater than or equal to two",
        ),
        (p("Of 3 ", run("W", '<w:rStyle w:val="Greek"/>'), " each"), "Of three ohms each"),
        (p("Take 5 \uf06dg"), "Take five micrograms"),
    ],
    ids=lambda value: value[-20:],
)
def test_word_equations_scripts_and_signs(docx, body, expected):
    styles = '<w:style w:styleId="Greek"><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr></w:style>'
    script = tenuto.load(docx(body, styles=styles))
    assert (said(script), listed(script)) == (expected, [])


@pytest.mark.parametrize(
    "hard",
    [
        equation(m("nary", sub="0", sup="1", e="x")),
        equation(m("m", mr=m("e", r="1") + m("e", r="2"))),
        field(r"EQ \i(1,5,x)"),
        '<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>',
    ],
)
def test_hard_word_equations_are_listed(docx, hard):
    script = tenuto.load(docx(p("Fine.") + p("We get ", hard, " here.")))
    (item,) = script.left_out
    assert (said(script), item.reason) == ("Fine|We get here", "formula")
    assert str(item.place).startswith("paragraph 2")


def test_a_picture_font_is_reported_and_not_read_as_letters(docx):
    body = p(
        "Thanks ",
        run("J", '<w:rFonts w:ascii="Wingdings"/>'),
        '<w:r><w:sym w:font="Wingdings" w:char="F06D"/></w:r>',
    )
    script = pronounce(tenuto.load(docx(body)))
    assert [unit.spoken for sentence in script.sentences() for unit in sentence.units] == ["Thanks"]
    assert [each.text for each in script.unspoken] == ["\uf04a\uf06d"]


@pytest.mark.parametrize(
    "struck",
    [
        "<s>not</s>",
        "<strike>not</strike>",
        "<b style='text-decoration: red line-through'>not</b>",
        "<b class=x>not</b>",
    ],
)
def test_struck_html_is_listed(html, struck):
    script = html(f"<style>.x{{text-decoration-line:line-through}}</style><p>It is {struck} true.")
    assert (said(script), listed(script)) == ("It is true", [("not", "deleted text")])


def test_struck_word_text_is_listed(docx):
    styles = '<w:style w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    gone = '<w:rStyle w:val="Gone"/>'
    body = p(
        "It is ",
        run("never ", "<w:dstrike/>"),
        run("so ", gone + '<w:strike w:val="0"/>'),
        run("un", gone),
        "true.",
    )
    script = tenuto.load(docx(body, styles=styles))
    assert (said(script), listed(script)) == (
        "It is so true",
        [("never", "deleted text"), ("un", "deleted text")],
    )


@pytest.mark.parametrize(
    ("letter", "rest", "expected"),
    [
        ("A", " fter dark", "After dark"),
        ("I", "\n t was dark", "It was dark"),
        ("I", " was there", "I was there"),
        ("A", " <span>LONG</span> day", "A LONG day"),
        ("A", "Apples grow", "A Apples grow"),
        ("X", " marks it", "X marks it"),
        ("“M", " ary!”", "“Mary!”"),
        ("D", " avid came", "David came"),
        ("天", " 亮了。", "天亮了。"),
    ],
)
@pytest.mark.parametrize("style", ["float: left", "font-size: 300%"])
def test_a_drop_cap_joins_its_word_across_a_space(html, style, letter, rest, expected):
    (paragraph,) = html(f'<p><span style="{style}">{letter}</span>{rest}').paragraphs()
    assert paragraph.text == expected


def test_cells_that_are_only_laid_out_are_kept_apart(html, docx):
    cells = "<style>i{display:table-cell}</style><div><i>20</i><i>4</i></div>"
    tabbed = p("Heron", "<w:r><w:tab/><w:t>20</w:t><w:tab/></w:r>", "4")
    assert [each.text for each in html(cells).paragraphs()] == ["20, 4"]
    assert [each.text for each in tenuto.load(docx(tabbed)).paragraphs()] == ["Heron 20, 4"]
