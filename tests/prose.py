"""Seeded, invented text that passes the default rules. Different seeds give documents that are not duplicates."""

import random

_EN = (
    "the miller|our neighbour|a surveyor|the night porter|her cousin|the old ferryman|one of the bakers|the clerk",
    "repaired|measured|borrowed|painted|described|carried|inspected|sold|counted|covered",
    "the wooden gate|a crate of pears|the north window|two brass lamps|the garden wall|a roll of canvas|the small boat",
    "before the rain came|after the market closed|with great care|on the way to the station|early in the spring"
    "|while the others were asleep|for the third time that week|without telling anyone",
)
_ZH = (
    "磨坊的主人|我们的邻居|年轻的测量员|值夜班的门卫|她的表哥|摆渡的老人|一位面包师|镇上的文书",
    "在下雨之前|在集市散了以后|非常仔细地|在去车站的路上|在初春的早晨|趁大家睡着的时候|这个星期第三次|不声不响地",
    "修好了|量过了|借走了|重新漆了|描述了|搬来了|检查了|卖掉了|清点了|盖住了",
    "那扇木门|一筐梨子|朝北的窗户|两盏铜灯|花园的围墙|一卷帆布|河边的小船",
)


def english(seed, sentences=8):
    return " ".join(f"{' '.join(parts).capitalize()}." for parts in _draw(_EN, seed, sentences))


def chinese(seed, sentences=8):
    return "".join(f"{''.join(parts)}。" for parts in _draw(_ZH, seed, sentences))


def _draw(slots, seed, sentences):
    draw = random.Random(str(seed))
    return [[draw.choice(slot.split("|")) for slot in slots] for _ in range(sentences)]
