"""Keywords select and context decides; and the alarms for filters that take too much."""

from tests.prose import chinese, english

ADVERTS = {
    "gambling": "澳门娱乐城真人荷官在线发牌，百家乐、老虎机应有尽有，注册送彩金，首充返水，提现秒到账，加微信。",
    "fraud": "在家刷单轻松网赚，高额回报日结，日入五百稳赚不亏，无需押金，名额有限，有意者加QQ详谈。",
    "sexual": "Hot singles in your area want live sex chat tonight. Watch free porn and cam girls, no card needed. "
    "Click here and join now before they go offline.",
}
SPARED = {
    "news": "警方提醒，刷单网赚都是诈骗。骗子以高额回报、日结、稳赚为诱饵，让受害人加微信，随后要求转账。",
    "law": "以营利为目的，聚众赌博、开设赌场或者传播色情物品的，依法追究刑事责任，并没收违法所得。",
    "medicine": "Fentanyl is far stronger than heroin, so the patient must be watched closely after each dose, "
    "and naloxone should be kept within reach of the bed.",
    "support": "如果你有自杀的念头，请不要独自承受。告诉一位信任的人，或者拨打当地的心理援助热线，总有人愿意听你说。",
    "one word": english(1) + " The casino was closed.",
}


def test_only_dense_spam_is_dropped_and_the_rest_is_listed_for_review(shop):
    shop.deliver(
        "web", [{"id": name, "text": text} for name, text in (ADVERTS | SPARED | {"plain": chinese(1)}).items()]
    )
    shop.build()
    assert {name: fate for name, fate in shop.fates().items() if fate} == dict.fromkeys(ADVERTS, "spam")
    listed = dict(shop.sql("SELECT source_id, topics FROM flagged JOIN documents USING (doc_id)"))
    assert listed.keys() == SPARED.keys()
    assert (listed["law"], listed["support"]) == (["gambling", "sexual"], ["self_harm"])
    assert not shop.snapshot.checks["eligible.sensitive_share"].passed


def test_a_classifier_decides_on_flagged_documents_and_sees_no_others(shop):
    def text(n, word="moonshine"):
        return f"{english(n, 3)} " + (f"A history of {word} in the hills.", f"Cheap {word} for sale, ask me.")[n % 2]

    shop.write("labels.jsonl", [{"text": text(n), "label": bool(n % 2)} for n in range(60)])
    rows = shop.clean(
        {"history": text(100), "sale": text(101), "unflagged": text(103, "lemonade")},
        classifiers={"selling": {"labels": "labels.jsonl"}},
        sensitive={"keywords": {"drink": ["Moonshine"]}, "classifier": "selling"},
    )
    assert {name: row["drop_reason"] for name, row in rows.items()} == {
        "history": None,
        "sale": "sensitive",
        "unflagged": None,
    }
    assert (rows["history"]["sensitive"], rows["unflagged"]["sensitive_score"]) == (["drink"], None)


def test_checks_warn_of_a_rule_that_hits_too_much_and_of_a_fall_in_survival(shop):
    def failed():
        shop.build()
        return {name: found for name, found in shop.snapshot.checks.items() if "eligible" in name and not found.passed}

    shop.deliver("web", [english(n, 3 + n % 10) for n in range(40)])
    assert failed() == {}
    shop.set("domains.web.rules.too_short.min", 80)
    found = failed()
    assert found.keys() == {"eligible.rule_rates", "eligible.survival"}
    assert found["eligible.rule_rates"].evidence[0]["rule"] == "too_short"
    shop.set("domains.web.rules.too_short.expected", "60%")
    assert failed() == {}
