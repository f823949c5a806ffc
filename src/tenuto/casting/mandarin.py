"""Names, pronouns and speech tags in Mandarin."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

import rjieba

from tenuto.casting.clues import SOMEONE, Mention, Passage, Sex, Tag
from tenuto.language.detection import HAN
from tenuto.language.mandarin.traditional import simplify

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩冯邓曹彭曾肖萧田董潘袁蔡蒋余于杜叶程魏苏吕"
    "丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏傅方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛郝顾龚邵万钱戴严莫孔"
    "常汤康易乔赖文施洪辛柳祝温桑鲁柯章祁凌梅庄岳季楚"
)
_TITLES: dict[Sex, str] = {
    "f": "太太 夫人 小姐 姑娘 女士 奶奶 婆婆 外婆 祖母 母亲 妈妈 大妈 大娘 阿姨 姐姐 妹妹 女人 女孩 女儿 妻子 媳妇"
    " 丫头 公主 王后 妈 娘 婆 婶 嫂 姐 妹 姨 姑 妞 女 太",
    "m": "先生 老爷 少爷 公子 爷爷 外公 祖父 父亲 爸爸 叔叔 伯伯 舅舅 哥哥 弟弟 男人 男孩 儿子 丈夫 老头 和尚 国王 王子"
    " 爸 爹 爷 叔 伯 舅 哥 弟 汉 兄 公 郎",
    "": "老师 医生 大夫 教授 博士 校长 队长 将军 师傅 掌柜 老板 经理 主任 同志 警官",
}
_TITLE_SEXES = {title: sex for sex, titles in _TITLES.items() for title in titles.split()}
_TITLE = f"(?:{'|'.join(sorted(_TITLE_SEXES, key=len, reverse=True))})"
_ENDS_IN_TITLE = re.compile(f"({_TITLE})[儿子]?$")
_BY_SURNAME = re.compile(
    f"[老小]([{_SURNAMES}])|([{_SURNAMES}])(?:先生|小姐|{_TITLES[''].replace(' ', '|')})"
)
_USUAL_LETTERS: dict[Sex, str] = {
    "f": "芳娟婷丽莉娜玲琳秀英梅兰花凤霞燕雪月珍珠翠萍莲桂香红美静慧敏琴妮娅丝莎玛蒂黛钗芬淑婉",
    "m": "强军伟刚勇杰涛斌鹏飞龙虎峰建国志明辉雄彪德福贵栓柱山海东夫",
}
_VERB = (
    "(?:说|道|问|答|喊|叫|嚷|吼|骂|曰|嘀咕|嘟[囔哝]|咕哝|喃喃|低语|耳语|自语|告诉|吩咐|嘱咐|"
    "解释|补充|插[嘴话]|开口|招呼|叹|想)"
)
_REPORTS = re.compile(f"(?<![知难味街小传据听]){_VERB}")
_LINK = (
    "(?:于是|然后|这时候?|那时|此时|接着|后来|最后|忽然|突然|可是|但是|然而|不料|只见|只听得?|只有|所以|因此|而且"
    "|现在|不过|还是|倒是|原来|这回|一会儿|但|可|而|那|当|等)?"
)
_BREAK = "，,。！？!?；;：:…—\\s"
_CLAUSE = re.compile(f'[^{_BREAK}“”「」『』"]+')
_OPENS_CLAUSE = re.compile(f'(?:^|[{_BREAK}”」』"]){_LINK}$')
# Whatever comes before one of these, at the start of a clause, may be a name.
_PREDICATE = (
    f"{_VERB}|[笑哭对向朝跟和同把也又便就才却都还只正在很不没已一忙点摇看望听见走站坐抬转回拿拉指伸连急低轻大冷微继接突忽终立马赶"
    "似仿有是的从用给让被吃皱瞪摆沉愣怔停打放慢悄高得满自再先随推开掏递挥抓拍端盯吓]|小声"
)
_CANDIDATE = re.compile(f"{_LINK}([妈爸爹娘]|[{HAN}A-Za-z·•]{{2,8}}?)(?={_PREDICATE})")
_NOBODY = re.compile(
    "^[对把在见请就位里向跟和让给被从朝听叫问也又便却一]|[地声笑气嘴]$|.地.$|许多|意思|"
    "[他她它我你您们这那谁的了着个些不]|大家|有人|众人|别人|自己|声音|时候|心里|眼睛|嘴里|脸上"
)
_SOMEONE = re.compile(
    f"{_LINK}(?:大家|众人|别人|那人|[他她我]们|有?[一那这两几][个位名群些](?!劲)|[{HAN}]{{1,3}}们)"
)
_NOT_A_PERSON = re.compile("[声笑气嘴手脸眼心头泪口色情身话语音意地]")
_SPEAKS = re.compile(f"[又便就才也在]?{_VERB}")
_SENTENCE_END = re.compile("[。！？!?]")
_REACH = 80  # characters of narration that a tag may take

_simple = lru_cache(4)(simplify)


class Mandarin:
    """It reads simplified characters, and gives names as they are written."""

    acts_after = 3.0

    def __init__(self, passages: Sequence[Passage], known: Collection[str]) -> None:
        self._written = {simplify(name): name for name in known}
        self._written = {**dict(_names(passages)), **self._written}
        names = "|".join(map(re.escape, sorted(self._written, key=len, reverse=True))) or "(?!)"
        self._find = re.compile(f"{names}|(?<!其)[他她我](?!们)")

    def mentions(self, text: str, start: int, end: int) -> list[Mention]:
        simple, found = _simple(text), []
        for match in self._find.finditer(simple, start, end):
            at, stop = match.span()
            opens = _OPENS_CLAUSE.search(simple[max(start, at - 5) : at]) or simple[at - 1] == "的"
            is_owner = simple[stop : stop + 1] in ("的", "们") and not simple.startswith("的声音", stop)
            sex: Sex = "m" if match[0] == "他" else "f" if match[0] == "她" else ""
            name = "" if sex else self._written.get(match[0], match[0])
            found.append(Mention(at, stop, name, sex, bool(opens) and not is_owner))
        return found

    def tag_after(self, text: str, start: int, end: int) -> Tag | None:
        simple = _simple(text)
        stop = _SENTENCE_END.search(simple, start, min(end, start + _REACH))
        words = simple[start : stop.start() if stop else min(end, start + _REACH)]
        leads_on = not stop and words.rstrip().endswith(("：", ":"))
        first = "".join(_CLAUSE.findall(words)[:2])
        if leads_on or not _REPORTS.search(first) or re.search("听|[没不]有?[再说回答]", first):
            return None
        return Tag(self._who(text, start, start + len(words), 0), words)

    def tag_before(self, text: str, start: int, end: int) -> Tag | None:
        simple = _simple(text)
        start = max(start, end - 2 * _REACH)
        start = max((stop.end() for stop in _SENTENCE_END.finditer(simple, start, end)), default=start)
        words = simple[start:end].rstrip()
        if not (words.endswith(("：", ":")) or _REPORTS.search(words[-4:])):
            return None
        return Tag(self._who(text, start, end, -1), "，".join(_CLAUSE.findall(words)[-2:]))

    def _who(self, text: str, start: int, end: int, which: int) -> Mention | None:
        """A clause with no subject of its own has that of the clause before it."""
        simple, mentions = _simple(text), self.mentions(text, start, end)
        subjects = []
        for clause in _CLAUSE.finditer(simple, start, end):
            own = [each for each in mentions if clause.start() <= each.start < clause.end()]
            # In 只听宋妈说 and 妹妹贾梅说, the one who speaks is not the first to be named.
            speaking = [x for x in own if _SPEAKS.match(simple, x.end) and not _is_listener(simple, x)]
            if found := speaking or [each for each in own if each.is_subject]:
                subjects.append(found[-1])
            elif _is_of_a_stranger(clause[0]):
                subjects.append(Mention(*clause.span(), SOMEONE))
        return subjects[which] if subjects else None

    def is_address(self, text: str, mention: Mention) -> bool:
        before, after = text[mention.start - 1 : mention.start], text[mention.end : mention.end + 2]
        return not before.isalnum() and bool(re.match("[啊呀哪]?[，,！!？?。…—]", after))

    def listeners_sex(self, speech: str) -> Sex:
        return ""  # its words for that, such as 妈妈, are found as names

    def sex(self, name: str) -> tuple[Sex, bool]:
        simple = simplify(name)
        if title := _ENDS_IN_TITLE.search(simple):
            return _TITLE_SEXES[title[1]], True
        return next((sex for sex, letters in _USUAL_LETTERS.items() if simple[-1] in letters), ""), False

    def links(self, counts: Mapping[str, int], sexes: Mapping[str, Sex]) -> Iterator[tuple[str, list[str]]]:
        names = {name: simplify(name) for name in sorted(counts, key=lambda name: -counts[name])}
        longer: dict[str, list[str]] = defaultdict(list)
        families: dict[str, list[str]] = defaultdict(list)
        for name, simple in names.items():
            for short in _short_forms(simple):
                longer[short].append(name)
            if len(simple) < 4 and not _ENDS_IN_TITLE.search(simple):
                families[simple[0]].append(name)
        for name, simple in names.items():
            family = _BY_SURNAME.fullmatch(simple)
            kin = families[family[1] or family[2]] if family else []
            yield name, longer[simple] + kin * (len(kin) == 1)


def _is_listener(text: str, mention: Mention) -> bool:
    return bool(
        re.search("[对向跟和同朝冲给问叫喊诉着了骂][老小]?$", text[max(0, mention.start - 2) : mention.start])
    )


def _is_of_a_stranger(clause: str) -> bool:
    """Whether a clause that names no character has some other person for its subject."""
    if _SOMEONE.match(clause) or "有人" in clause:
        return True
    if not (verb := _REPORTS.search(clause)) or not verb.start():
        return False
    word, kind = rjieba.tag(clause[: verb.start()])[0]
    return kind in ("n", "nr", "nrt") and len(word) > 1 and not _NOT_A_PERSON.search(word)


def _short_forms(name: str) -> Iterator[str]:
    """As 黛玉 is for 林黛玉, 哈利 for 哈利·波特, 妈 for 妈妈, and 玛丽 for 玛丽小姐."""
    if name[0] in _SURNAMES + "老小" and name[1:] not in _TITLE_SEXES:
        yield name[1:]
    if name == name[0] * 2:
        yield name[0]
    if name.endswith(("先生", "小姐", "少爷")):
        yield name[:-2]
    yield from (part for part in re.split("[·•]", name) if part != name)


def _names(passages: Sequence[Passage]) -> Iterator[tuple[str, str]]:
    """Simplified and as written. A name opens clauses beside speeches, and is not some other kind of word."""
    opens: Counter[str] = Counter()
    speaks: Counter[str] = Counter()
    written: dict[str, str] = {}
    for passage in passages:
        simple = _simple(passage.text)
        for start, end in passage.narration():
            for clause in _CLAUSE.finditer(simple, start, end):
                if not (match := _CANDIDATE.match(simple, *clause.span())):
                    continue
                name = _whole_words(match[1], simple[match.start(1) : match.end(1) + 2])
                opens[name] += 1
                written.setdefault(name, passage.text[match.start(1) : match.start(1) + len(name)])
                is_beside = bool(start and clause.start() <= start + 1) or simple.startswith(
                    ("：", ":"), clause.end()
                )
                is_beside |= end < len(simple) and clause.end() >= end - 1
                speaks[name] += is_beside and bool(_REPORTS.search(simple, match.end(), clause.end()))
    names = {name for name in opens if _is_name(name, speaks[name], opens[name])}
    for name in sorted(names):
        stems = [name[:size] for size in range(2, len(name)) if name[:size] in names]
        is_whole = _ENDS_IN_TITLE.search(name) or re.search("[·•]", name)
        has_another = any(name[at : at + size] in names for at in range(1, len(name)) for size in (2, 3))
        is_object = name[0] not in _SURNAMES + "老小" and name[-2:] in names and name[-2:] not in _TITLE_SEXES
        if has_another and opens[name] < 3 and (len(name) > 4 or is_object):
            continue
        if is_whole or all(opens[stem] < opens[name] for stem in stems):
            yield name, written[name]


def _whole_words(name: str, going_on: str) -> str:
    """In 教皇温和地说, 和 is the end of a word and not the start of what is said of a name."""
    at = 0
    for word, kind in rjieba.tag(going_on, False):
        if 2 <= at < len(name) < at + len(word) and kind[0] in "adz":
            return name[:at]
        at += len(word)
    return name


def _is_name(name: str, speaks: int, opens: int) -> bool:
    if _NOBODY.search(name) or not (speaks or opens > 1 or _ENDS_IN_TITLE.search(name)):
        return False
    if name in _TITLE_SEXES:
        return True
    kinds = [kind for _, kind in rjieba.tag(name)]
    is_personal = len(name) < 5 and (name[0] in _SURNAMES + "老小阿" or bool(_ENDS_IN_TITLE.search(name)))
    if len(kinds) == 1 and not kinds[0].startswith(("n", "x", "eng")):
        return speaks > 3 and kinds[0] not in ("d", "v", "c", "ad", "p", "t", "m", "r")
    if not speaks:
        return is_personal and (kinds[0].startswith("nr") or bool(_ENDS_IN_TITLE.search(name)))
    is_nominal = kinds[-1].startswith(("n", "eng")) and kinds[0][0] not in "dpcv"
    return is_personal or is_nominal or (speaks > 2 and kinds[0][0] not in "dpc")
