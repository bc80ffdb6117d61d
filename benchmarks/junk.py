"""Seeded junk of seven kinds, made from real texts so that it has their characters and words."""

import base64
import random
import re
from collections.abc import Callable, Sequence

_MENUS = {
    "zh": "首页 新闻 财经 体育 娱乐 科技 汽车 房产 教育 旅游 视频 图片 论坛 博客 登录 注册 关于我们 联系我们 产品中心 "
    "解决方案 招贤纳士 在线客服 我的订单 购物车 帮助中心 友情链接 网站地图 手机版 会员中心 下载专区 公司简介 客户案例",
    "en": "Home News Sport Business Weather Travel Video Opinion Login Register About_Us Contact_Us Products Services "
    "Careers Blog FAQ My_Account Cart Help Privacy_Policy Terms_of_Use Site_Map Search Sign_In Press Events Gift_Cards",
}
_ADVERTS = {
    "zh": (
        "全场清仓低至一折，买一送一先到先得！",
        "厂家直销 品质保证 欢迎来电咨询 ",
        "限时特价，点击领取你的优惠券。\n",
    ),
    "en": ("Buy now and save big on all of our watches! ", "best prices free shipping order today ", "Act fast.\n"),
}


def _mojibake(text: str, language: str, draw: random.Random) -> str:
    if language == "en":
        # English shows the damage only where it has typographic marks, as published text does.
        text = re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’").replace(", ", " – ", 3) + " © …"
        pairs = [("utf-8", "latin-1"), ("utf-8", "cp1252"), ("utf-8", "gbk")]
    else:
        pairs = [("utf-8", "latin-1"), ("utf-8", "cp1252"), ("utf-8", "gbk"), ("gb18030", "latin-1")]
        pairs += [("gb18030", "utf-8"), ("gb18030", "big5"), ("big5", "gbk")]
    written, read = draw.choice(pairs)
    return text.encode(written, "ignore").decode(
        read, draw.choice(("replace", "ignore")) if read == "gbk" else "replace"
    )


def _looped(text: str, language: str, draw: random.Random) -> str:
    start = draw.randrange(len(text) // 2)
    advert = draw.choice([*_ADVERTS[language], text[start : start + draw.randint(15, 80)] + " "])
    lead = text[: draw.choice((0, 60, 200))]
    return lead + advert * max(draw.randint(8, 60), 4 * len(lead) // len(advert))


def _stuffed(text: str, language: str, draw: random.Random) -> str:
    found = re.findall(r"[\u4e00-\u9fff]{4}" if language == "zh" else r"[A-Za-z]{5,}", text) or ["keyword"]
    terms = draw.choices(found, k=draw.randint(4, 30))
    if language == "en" and draw.random() < 0.5:
        terms = [f"{draw.choice(('best', 'cheap', 'buy'))} {term} {draw.choice(('online', 'sale'))}" for term in terms]
    glue = draw.choice((" ", "，", "、", ",") if language == "zh" else (" ", ", ", " | "))
    return glue.join(draw.choices(terms, k=draw.randint(60, 300))) + draw.choice(("", "."))


def _menu(text: str, language: str, draw: random.Random) -> str:
    items = [item.replace("_", " ") for item in _MENUS[language].split()]
    glue = draw.choice((" | ", "\n", " ", " > ", "\n- ", " · "))
    return glue.join(draw.sample(items, draw.randint(18, len(items))) * draw.choice((1, 1, 2)))


def _shuffled(text: str, language: str, draw: random.Random) -> str:
    return "".join(draw.sample(text, len(text)))


def _blob(text: str, language: str, draw: random.Random) -> str:
    content = draw.choice((draw.randbytes(draw.randint(300, 3000)), text.encode()))
    encoded = draw.choice((base64.b64encode, base64.encodebytes, base64.urlsafe_b64encode))(content).decode()
    return draw.choice(("", "data:image/png;base64,", text[:40] + "\n")) + draw.choice(
        (encoded, encoded, content.hex(), content.hex(" "))
    )


def _debris(text: str, language: str, draw: random.Random) -> str:
    words = re.findall(r"[\u4e00-\u9fff]{2}|[A-Za-z]{3,8}", text) or ["n/a"]
    glue, columns, named = draw.choice((" | ", "\t", "  ", ",")), draw.randint(4, 9), draw.random() < 0.5

    def cell() -> str:
        return draw.choice((str(draw.randrange(10_000)), f"{draw.random() * 100:.2f}", "--", f"{draw.randrange(99)}%"))

    rows = [[draw.choice(words)] * named + [cell() for _ in range(columns)] for _ in range(draw.randint(8, 40))]
    return "\n".join(glue.join(row) for row in rows)


KINDS: dict[str, Callable[[str, str, random.Random], str]] = {
    "mojibake": _mojibake,
    "looped adverts": _looped,
    "keyword stuffing": _stuffed,
    "menus": _menu,
    "shuffled characters": _shuffled,
    "encoded blobs": _blob,
    "table debris": _debris,
}


def junk(kind: str, texts: Sequence[str], language: str, count: int, seed: int = 0) -> list[str]:
    draw = random.Random(f"{kind} {language} {seed}")
    usable = [text[:3000] for text in texts if len(text) >= 200]
    if language == "zh":
        usable = [text for text in usable if len(text.encode()) > 1.6 * len(text)]
    return [KINDS[kind](draw.choice(usable), language, draw) for _ in range(count)]
