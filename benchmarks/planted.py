"""Invented identifiers of every kind, in varied spellings and sentences. It shares no code with the recognisers."""

import random
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

UPPER, ALPHANUMERIC = "ABCDEFGHJKLMNPQRSTUVWXYZ", string.ascii_letters + string.digits
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


class Planted(NamedTuple):
    before: str
    value: str
    after: str

    @property
    def text(self) -> str:
        return "".join(self)


class _Draw(random.Random):
    def one(self, choices: str) -> str:
        return self.choice(choices.split("|"))

    def signs(self, count: int, alphabet: str = string.digits) -> str:
        return "".join(self.choices(alphabet, k=count))

    def fill(self, shapes: str) -> str:
        """`#` is any digit, and `%` one from 2 to 9."""
        signs = {"#": string.digits, "%": "23456789"}
        return "".join(self.choice(signs.get(sign, sign)) for sign in self.one(shapes))

    def sometimes_wide(self, value: str) -> str:
        return value.translate(_WIDE) if self.random() < 0.1 else value


def _mobile(draw: _Draw) -> str:
    head = draw.one("130|135|138|147|150|159|166|177|186|191|199")
    return draw.sometimes_wide(
        draw.one("||||+86|+86 |86-|(+86) ") + head + draw.fill("########|########|-####-####| #### ####|.####.####")
    )


def _resident(draw: _Draw) -> str:
    born = f"{draw.randint(1940, 2015)}{draw.randint(1, 12):02}{draw.randint(1, 28):02}"
    digits = draw.one("110101|320583|440106|510104|620102|130928") + born + draw.signs(3)
    weights = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)
    number = digits + "10X98765432"[sum(int(d) * w for d, w in zip(digits, weights, strict=True)) % 11]
    return draw.sometimes_wide(draw.choice([number, number.lower(), f"{number[:6]} {number[6:14]} {number[14:]}"]))


def _card(draw: _Draw) -> str:
    body = draw.fill(
        "6222##############|6217##############|6225###########|4##############|53#############|37############"
    )
    for check in string.digits:
        digits = [int(digit) for digit in reversed(body + check)]
        if (sum(digits[::2]) + sum(2 * d - 9 * (d > 4) for d in digits[1::2])) % 10 == 0:
            break
    number = body + check
    groups = (
        [number[:4], number[4:10], number[10:]]
        if len(number) == 15
        else [number[n : n + 4] for n in range(0, len(number), 4)]
    )
    return draw.sometimes_wide(draw.one("|| |-").join(groups))


def _iban(draw: _Draw) -> str:
    shape = draw.fill(
        "DE##################|GBNWBK##############|FR#######################|NLABNA##########|ES####################"
    )
    check = 98 - int("".join(str(int(sign, 36)) for sign in shape[2:] + shape[:2] + "00")) % 97
    code = f"{shape[:2]}{check:02}{shape[2:]}"
    return draw.one("| ").join(code[n : n + 4] for n in range(0, len(code), 4))


def _email(draw: _Draw) -> str:
    name = draw.fill("tea|w.lin##|%########|mei_chen|j.ortiz+shop|Hao-Ran|sales####")
    host = draw.one("qq.com|163.com|gmail.com|example.org|mail.ustc.edu.cn|harbour-works.co.uk|studio.dev")
    at, dot = draw.choice([("@", ".")] * 5 + [(" at ", " dot "), ("[at]", "[dot]"), (" (at) ", "."), ("＠", ".")])
    return name + at + host.replace(".", dot)


def _chinese_address(draw: _Draw) -> str:
    return (
        draw.one(
            "北京市海淀区|上海市浦东新区|广东省深圳市南山区|浙江省杭州市余杭区五常街道|成都市武侯区"
            "|江苏省昆山市花桥镇|朝阳区"
        )
        + draw.one("学院路|张杨路|科技南十二路|文一西路|人民大道|和平街|柳荫巷")
        + draw.fill("%#号|%##号|%###号|%#弄%号")
        + draw.fill("|%栋%单元%0%室|阳光花园%幢1#0%室|%号楼%0%|金茂大厦%#层|翠湖小区%号楼%单元%0%|A座1#0%室")
    )


def _english_address(draw: _Draw) -> str:
    return (
        draw.fill("%# |%## |1### ")
        + draw.one("Maple|North Harbor|W. Cedar|5th|Old Mill|Kingsley")
        + draw.one(" Street| Avenue| Road| Blvd| Lane| St")
        + draw.fill("|, Apt %B|, Suite %##| Unit %")
        + draw.fill("|, Springfield, IL 6####|, San Mateo, CA 9####-####|, Leeds LS% %AB")
    )


def _ip(draw: _Draw) -> str:
    if draw.random() < 0.15:
        return draw.fill("2408:8207:####:%a#::%|2a02:26f0:%#:%##:####:ab:%:%#")
    return ".".join([draw.one("23|47|58|81|114|121|183|202|221"), *(str(draw.randint(1, 254)) for _ in range(3))])


def _key(draw: _Draw) -> str:
    return draw.choice(
        [
            "AKIA" + draw.signs(16, UPPER + "234567"),
            draw.one("ghp_|sk-|sk_live_|AIza|hf_|xoxb-|") + draw.signs(36, ALPHANUMERIC),
            draw.signs(32, "0123456789abcdef"),
            ".".join("eyJ" + draw.signs(40, ALPHANUMERIC) for _ in range(3)),
        ]
    )


_ANYWHERE = (
    "{}|有需要的话找{}就可以|（{}）|记一下：{}，别弄丢了|It is {}, I think.|Use {} instead|<td>{}</td>"
    "|第一行\n{}\n第三行"
)
_PHONES = (
    _ANYWHERE
    + "|电话{}请在白天打|手机：{}。|有意者联系{}一起拼车|Call me on {} after 6.|Tel: {}|You can text {} any time."
)
# For each kind, a maker and the sentences. A kind that looks like any other word or number always has its cue.
KINDS: dict[str, tuple[Callable[[_Draw], str], str]] = {
    "mobile": (_mobile, _PHONES),
    "landline": (
        lambda draw: draw.sometimes_wide(
            draw.fill("010-%#######|(021) %#######|0755-%###-####|0571 %#######|0398-%######")
        ),
        _PHONES,
    ),
    "international": (
        lambda draw: draw.fill(
            "+1 415 %## ####|(212) %##-####|617-%##-####|+44 20 7### ####|+81 3-%###-####|+49 30 %#######"
            "|+33 6 ## ## ## ##|+852 9### ####"
        ),
        _PHONES,
    ),
    "e-mail": (_email, _ANYWHERE + "|请写信到{}索取|简历发{}谢谢|Write to {}.|<{}>|mailto:{}?subject=hi"),
    "resident ID": (_resident, _ANYWHERE + "|身份证号{}已核验|证件号码：{}。|His ID number is {}."),
    "bank card": (
        _card,
        _ANYWHERE + "|请转账到{}这张卡|卡号：{}，工商银行|Charge my card {} please.|Visa {} exp 04/29",
    ),
    "passport": (
        lambda draw: draw.fill("E########|G########|EA#######|%########|C0#######"),
        "护照号{}已过期|护照号码：{}。|他的护照是{}，明年到期|Passport No. {} was issued in May."
        "|my passport number is {}",
    ),
    "plate": (
        lambda draw: (
            draw.choice("京沪粤浙苏川鲁")
            + draw.choice(UPPER[:8])
            + draw.one("|·| ")
            + draw.fill("#####|A####|##K##|D#####")
        ),
        _ANYWHERE + "|车牌号{}的车挡路了|一辆{}白色轿车",
    ),
    "WeChat": (
        lambda draw: draw.fill("lily_####|wxid_k#f#a##x#q|Zhou-yu##|a#########|mao##tea"),
        "加微信{}详聊|微信号：{}|我的微信是{}，备注一下|vx：{} 欢迎咨询|有意加V {}|My WeChat ID is {}.|WeChat: {}",
    ),
    "QQ": (
        lambda draw: draw.sometimes_wide(draw.fill("%#####|%#######|%#########")),
        "QQ：{}|加我qq{}吧|扣扣 {}，常在线|QQ号是{}。|My QQ is {}.",
    ),
    "Chinese address": (
        _chinese_address,
        "{}|收货地址：{}。|我住在{}，离地铁很近|请寄到{}谢谢|Ship to {} by Friday.|（{}）",
    ),
    "English address": (
        _english_address,
        "{}|She lives at {} with her aunt.|Address: {}\nThanks|请寄到 {}，谢谢|Ship it to {}.",
    ),
    "IP address": (_ip, _ANYWHERE + "|服务器IP是{}，端口22|来自{}的请求|Failed login from {} port 22|ping {}"),
    "SSN": (
        lambda draw: draw.fill("1#%-%#-%###|4##-#%-###%|5##-%%-#%##"),
        _ANYWHERE + "|SSN: {}|Her social security number is {}.",
    ),
    "IBAN": (_iban, _ANYWHERE + "|IBAN: {} BIC: COBADEFF|请汇款至{}。|Pay into {} by 1 May."),
    "key": (
        _key,
        'API_KEY = "{}"|export ACCESS_TOKEN={}|  "client_secret": "{}",|Authorization: Bearer {}'
        "|token: {}\n|密钥：{}，请保管好",
    ),
}


def planted(kind: str, count: int, seed: int = 0) -> Iterator[Planted]:
    draw = _Draw(f"{kind} {seed}")
    make, sentences = KINDS[kind]
    for _ in range(count):
        before, after = draw.one(sentences).split("{}")
        yield Planted(before, make(draw), after)
