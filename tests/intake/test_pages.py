import pytest

from corpus_assets.intake.pages import bare_title, read_page
from tests.prose import chinese, english


def page(inner, write=english, head=""):
    return f"""<html><head>{head}</head><body>
    <nav><a href="/">Home</a> | <a href="/in">Login</a></nav>
    <div class="main"><article><p>{write(1)}</p>{inner}<p>{write(2)}</p>
    <div class="ad-slot"><p>Buy two lamps and get the third for nothing, this week only.</p></div>
    <div class="user-signature"><p>Sent from the ferry. Life is short and the river is long.</p></div></article></div>
    <footer><p>All rights reserved by the mill.</p></footer></body></html>"""


def middle(inner):
    text = read_page(page(inner)).text
    assert text.startswith(english(1)) and text.endswith(english(2))
    return text.removeprefix(english(1)).removesuffix(english(2)).strip("\n")


@pytest.mark.parametrize("write", [english, chinese])
def test_only_the_main_text_is_taken(write):
    assert read_page(page("", write)).text == f"{write(1)}\n{write(2)}"


def test_a_gbk_page_that_declares_gb2312_behind_a_long_script(read):
    head = f'<meta charset="gb2312"><script>{"var a = 1;" * 2400}</script><title>冶金_百度百科</title>'
    found = read({"a.html": page("<p>镕是铸造器物的模型。</p>", chinese, head).encode("gbk")})
    assert (found["text"], found["title"]) == ([f"{chinese(1)}\n镕是铸造器物的模型。\n{chinese(2)}"], ["冶金"])


TEX = '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">\\frac{a}{b}</annotation></semantics></math>'


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>3</sup>, x², H<sub>2</sub>O, e<sup>a+b</sup>", "10³, x², H₂O, e^{a+b}"),
        ('the 2<sup>nd</sup> mill<sup><a href="#n">[1]</a></sup>', "the 2nd mill"),
        (TEX, "$\\frac{a}{b}$"),
        (f'<span class="katex"><span class="katex-mathml">{TEX}</span><span>ab</span></span>', "$\\frac{a}{b}$"),
        (f'<span class="math-element"><span style="display: none">{TEX}</span><img alt="a"></span>', "$\\frac{a}{b}$"),
        ("<math><msup><mi>x</mi><mn>10</mn></msup><mo>+</mo><msqrt><mi>y</mi></msqrt></math>", "$x^{10}+\\sqrt{y}$"),
        ('<span class="MathJax_Preview">a</span><script type="math/tex; mode=display">a<b</script>', "$$a<b$$"),
        ('<img class="latex" src="f.png" alt="a^2">', "$a^2$"),
        ('<span class="tag link">one</span> <a class="share-price" href="/">two</a>', "one two"),
        ("<code>a_b()</code> and <b>bo</b>ld", "a_b() and bold"),
    ],
)
def test_numbers_and_formulas_survive(markup, text):
    assert middle(f"<p>We know that {markup} holds.</p>") == f"We know that {text} holds."


@pytest.mark.parametrize(
    "markup",
    [
        "<pre>def f():\n    # one\n\n    return 1 &lt; 2\n</pre>",
        '<div class="highlight"><pre><code><b>def</b> f():<br>'
        '    <span class="comment"># one</span><br><br>    return 1 &lt; 2</code></pre></div>',
        "<table><tr><td><pre>1\n2\n3\n4</pre></td>"
        "<td><pre>def f():\n    # one\n\n    return 1 &lt; 2</pre></td></tr></table>",
    ],
)
def test_code_keeps_its_indentation(markup):
    assert middle(markup) == "```\ndef f():\n    # one\n\n    return 1 < 2\n```"


def test_a_table_keeps_its_columns():
    table = """<div class="table-wrap"><table><tr><th>Item</th><th>Size</th><th>m<sup>2</sup></th></tr>
    <tr><td rowspan="2"><a href="/g">Gate</a></td><td></td><td>4</td></tr>
    <tr><td>a|b</td><td>6</td></tr></table></div>"""
    assert middle(table) == "| Item | Size | m² |\n| --- | --- | --- |\n| Gate |  | 4 |\n| Gate | a\\|b | 6 |"


@pytest.mark.parametrize(
    ("title", "headings", "bare"),
    [
        ("量子力学_百度百科", [], "量子力学"),
        ("如何学习 C++？ - 知乎", [], "如何学习 C++？"),
        ("小麦收购价格公布_财经频道_某某网", [], "小麦收购价格公布"),
        ("Mills - a history | Town News", ["Mills - a history"], "Mills - a history"),
        ("Using snake_case in well-known code", [], "Using snake_case in well-known code"),
        ("COVID-19疫情通报", [], "COVID-19疫情通报"),
        ("Paris - Roubaix", ["Paris - Roubaix"], "Paris - Roubaix"),
    ],
)
def test_a_title_loses_the_name_of_its_site(title, headings, bare):
    assert bare_title(title, headings) == bare


def test_a_bad_page_is_rejected_alone(read):
    bad = {
        "a.html": "<p>x</p>" * 60_000,
        "b.html": "<!-- nothing -->",
        "c.html": "<div>" * 5000,
        "d.html": b"\0\0\1" * 99,
    }
    found = read(bad | {"good.html": page("")})
    assert (found["source_id"], len(found.rejects)) == (["good.html"], 4)


def test_a_blog_calendar_is_furniture():
    assert middle('<div id="calendar"><table><tr><th>M<th>T<tr><td>1<td>2<tr><td>8<td>9</table></div>') == ""
