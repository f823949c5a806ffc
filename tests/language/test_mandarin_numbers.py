"""Numbers and signs in Mandarin, kind by kind. The readings are model-labelled."""

import time
from timeit import timeit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenuto.documents import parse
from tenuto.language import pronounce
from tenuto.language.mandarin.normalise import find_numbers
from tenuto.language.mandarin.numerals import cardinal

KINDS = {
    "grouped digits": """
        共1 000 000人 → 共一百万人|约12 500米 → 约一万两千五百米|有1，000，000元 → 有一百万元|1,00,000卢比 → 十万卢比
        售价1.000,50 € → 售价一千点五欧元|人口1.000.000 → 人口一百万|3,0000人 → 三万人|2'500个 → 两千五百个
        分别是100，200，300 → 分别是一百，两百，三百|厚.5毫米 → 厚零点五毫米|1_000_000次 → 一百万次""",
    "exponents": """
        误差1e-5 → 误差一乘十的负五次方|约6.02E23个 → 约六点零二乘十的二十三次方个|3×10^8 m/s → 三乘十的八次方米每秒
        x^2 → x的平方|2^n种 → 二的恩次方种|2**10 → 二的十次方|2^(n+1) → 二的恩加一次方|10⁻³ → 十的负三次方
        面积等于a² → 面积等于a的平方|5! = 120 → 五的阶乘 等于 一百二十
        5!=120 → 五的阶乘等于一百二十|5!=6 → 五不等于六|E=mc² → E等于mc的平方""",
    "comparisons": """
        因为3<=7 → 因为三小于等于七|若a>=3 → 若a大于等于三|5 != 6 → 五 不等于 六|若a<b → 若a小于b|x==y → x等于y
        0<x≤1 → 零小于x小于等于一|年龄≥18岁 → 年龄大于等于十八岁|p<0.05 → p小于零点零五|收入>¥500 → 收入大于五百元
        点击<b>这里</b> → 点击<b>这里</b>|x>-1 → x大于负一|A≠B → A不等于B|m<n<k → m小于n小于k""",
    "sums": """
        求x+1的值 → 求x加一的值|已知x-1=4 → 已知x减一等于四|a-b=3 → a减b等于三|x²+y²=25 → x的平方加y的平方等于二十五
        第n-1项 → 第n减一项|y=2x+3 → y等于二x加三|速度=路程÷时间 → 速度等于路程除以时间|a/b → a除以b|x/2 → x除以二
        10-3-2=5 → 十减三减二等于五|1920x1080 → 一千九百二十乘一千零八十|3 - 5 = -2 → 三 减 五 等于 负二|5-x → 五减x
        有100+个 → 有一百多个|∠A=90° → 角A等于九十度|A/B测试 → A/B测试|e-mail和C++ → e-mail和C++
        求∫x → 求积分x|a·b → a乘b
        马克·吐温 → 马克·吐温|3*4=12 → 三乘四等于十二
        y=-x+1 → y等于负x加一|2+2 → 二加二|50%+20% → 百分之五十加百分之二十""",
    "Greek letters": """
        α粒子和β射线 → 阿尔法粒子和贝塔射线|角θ等于30° → 角西塔等于三十度|2πr → 二派r|Δt很小 → 德尔塔t很小
        5μm和10Ω → 五微米和十欧姆|希腊语λόγος → 希腊语λόγος|ω-3脂肪酸 → 欧米伽三脂肪酸|α+β=γ → 阿尔法加贝塔等于伽马""",
    "ranges": """
        第3章-第5章 → 第三章到第五章|周一~周五 → 周一到周五|$5-$10 → 五到十美元|~5分钟 → 约五分钟|3–5天 → 三到五天
        1.5-2.5米 → 一点五到二点五米|10-15人 → 十到十五人|2019年-今 → 二零一九年到今|见图3-1 → 见图三杠一""",
    "scores": """
        皇马3-1巴萨 → 皇马三比一巴萨|湖人102-99勇士 → 湖人一百零二比九十九勇士|德国1-2日本 → 德国一比二日本
        利物浦2-2切尔西 → 利物浦二比二切尔西|红队5-4蓝队 → 红队五比四蓝队""",
    "telephones": """
        请给12345打电话 → 请给幺二三四五打电话|他给10086发了短信 → 他给幺零零八六发了短信|拨通了12315 → 拨通了幺二三幺五
        联系95588客服 → 联系九五五八八客服|打了120分 → 打了一百二十分
        电话是8888 6666 → 电话是八八八八六六六六|400 123 4567 → 四零零幺二三四五六七
        +8613912345678 → 加八六幺三九幺二三四五六七八|138****5678 → 幺三八星号星号星号星号五六七八
        (555) 123-4567 → 五五五幺二三四五六七|6222 0212 3456 7890 → 六二二二零二幺二三四五六七八九零""",
    "codes": """
        他是90后，她也是 → 他是九零后，她也是|302会议室 → 三零二会议室|HTTP 504 → HTTP 五零四|端口8080 → 端口八零八零
        A100显卡 → A一百显卡|A4纸 → A四纸|F-16战机 → F十六战机|RTX4090 → RTX四零九零|v2.1版 → v二点一版
        404错误 → 四零四错误|B2B平台 → B2B平台|H2O → H二O|GDP 5000亿 → GDP 五千亿""",
    "currencies": """
        总价RMB300 → 总价三百元|USD25 → 二十五美元|HKD 50 → 五十港元|卖A$80 → 卖八十澳元|C$15 → 十五加元
        S$30 → 三十新加坡元|100 EUR → 一百欧元|50€ → 五十欧元|余额$-500 → 余额负五百美元|JPY 3万 → 三万日元
        月薪3w，年终奖10w → 月薪三万，年终奖十万|薪资15k-20k → 薪资一万五千到两万|60W灯泡 → 六十瓦灯泡|4K屏幕 → 四K屏幕
        融资$5M → 融资五百万美元|$1.2B → 十二亿美元|3k元 → 三千元""",
    "short dates": """
        他于2015.09入学 → 他于二零一五年九月入学|2012.03—2016.08 → 二零一二年三月到二零一六年八月
        有效期至09/2027 → 有效期至二零二七年九月|10/01至10/07 → 十月一日至十月七日|定在03-15举行 → 定在三月十五日举行
        25-12-2023 → 二零二三年十二月二十五日|12/25/2023 → 二零二三年十二月二十五日|截止12/31 → 截止十二月三十一日
        2023.5.1-5.7 → 二零二三年五月一日到五月七日|日期：20230315 → 日期：二零二三年三月十五日
        花了2015.09元 → 花了两千零一十五点零九元|3/5的人 → 五分之三的人|5/20下午 → 五月二十日下午""",
    "amounts": """
        售价3€50 → 售价三点五欧元|利润为(1,200)万元 → 利润为负一千二百万元|另有$(300) → 另有负三百美元
        同比(5.2%) → 同比负百分之五点二|男性(52%) → 男性(百分之五十二)|原因是(1)太贵 → 原因是(一)太贵
        5千-1万 → 五千到一万|3公斤-5公斤 → 三公斤到五公斤|从5度到-3度 → 从五度到零下三度|满300-50 → 满三百减五十
        10kΩ和4.7μF → 十千欧和四点七微法|1 1/2杯 → 一又二分之一杯|5‱ → 万分之五|身高5'10"的人 → 身高五英尺十英寸的人
        打+1 (415) 555-0199 → 打加幺四幺五五五五零幺九九|比例不变，时间是14:30 → 比例不变，时间是十四点三十分""",
    "times": """
        9:30 a.m.出发 → 上午九点三十分出发|3:00 pm开始 → 下午三点开始|7:15am起飞 → 上午七点十五分起飞
        8PM见 → 晚上八点见|下午2:00 PM → 下午两点|1h30min → 一小时三十分钟|9am-5pm → 上午九点到下午五点""",
}
CASES = [
    case.split(" → ")
    for table in KINDS.values()
    for line in table.strip().splitlines()
    for case in line.strip().split("|")
]


def spoken(text):
    for number in reversed(list(find_numbers(text))):
        text = text[: number.start] + number.spoken.replace(" ", "") + text[number.end :]
    return text


@pytest.mark.parametrize(("written", "said"), CASES)
def test_numbers_and_signs_keep_their_meaning(written, said):
    assert spoken(written) == said


@pytest.mark.parametrize("text", ["当x→0时成立。", "希腊语λόγος是道。", "于是3⊕4得七。"])
def test_a_sign_that_cannot_be_read_is_reported(text):
    assert pronounce(parse(text)).unspoken


@given(st.integers(1000, 10**15), st.sampled_from(",\u202f\xa0'_"))
def test_grouping_does_not_change_a_number(value, sign):
    assert spoken(f"共{value:,}个".replace(",", sign)) == f"共{cardinal(str(value))}个"


@given(st.text("0123456789 .,:/-~+=<>!^*()%$€eExabkwpmAUSDπΩ²·年至第", max_size=24))
def test_every_digit_is_said_in_chinese(text):
    numbers = list(find_numbers(text))
    assert all("一" <= letter <= "鿿" for number in numbers for letter in number.spoken.replace(" ", ""))
    assert all(number.spoken for number in numbers) and not any(map(str.isdecimal, spoken(text)))


@pytest.mark.parametrize("piece", ["1 ", "1-", "1.", "a", "x+", "000 ", "1,", "π", "1/"])
def test_time_grows_with_the_text_and_no_faster(piece):
    def cost(count):
        return timeit(lambda: list(find_numbers(piece * count + "1")), timer=time.process_time, number=1)

    assert cost(4000) < 10 * cost(1000) + 0.05
