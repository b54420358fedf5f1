from citeworthy import Article, Target, Tie
from citeworthy.ranking.post_quality import post_qualities
from tests.support.news import post

URL = "https://herald.example/dam"
BILL = Article(URL, "Council passes harbour dredging bill", "The council voted on Monday.")
WITNESS = (
    "I inspect this dam. The spillway gate jammed at 40 percent, and engineers freed it by noon."
)


def order(*texts, tie=None):
    posts = [post(str(n), text, n) for n, text in enumerate(texts)]
    qualities = post_qualities(posts, [[tie] if tie else []] * len(posts), [BILL])
    return sorted(range(len(texts)), key=lambda n: -qualities[n])


def test_the_first_post_does_not_win_for_being_first(workspace):
    posts = [post("first", "haha", 0, links=(URL,)), post("witness", WITNESS, 1, links=(URL,))]
    workspace.add([Target("dam", "story", "Dam overflows", url=URL), *posts])
    assert workspace.stories.get("dam").picks[0].entry.document.id == "witness"
    assert workspace.inbox("dam")[0].document.id == "witness"
    assert workspace.editions.shortlist().items[0].lead.id == "witness"


def test_a_headline_or_a_cut_off_teaser_is_worth_less_than_a_remark():
    remark = "Dredging will let trawlers land their catch at low tide for the first time in years."
    assert order(f"{BILL.title} {URL}", remark[:-9] + "...", remark) == [2, 1, 0]


def test_a_recap_of_the_week_comes_after_a_remark():
    recap = "My week: ✅ Backed harbour dredging ✅ Opened two school libraries ✅ Met bus drivers"
    assert order(recap, "Harbour dredging will let trawlers land their catch at low tide.") == [
        1,
        0,
    ]


def test_a_post_on_another_bill_comes_after_one_on_this():
    other = "The council passes my school meals bill, feeding children in every ward next winter."
    this = "The harbour dredging bill leaves fishing crews paying higher berth fees each spring."
    assert order(other, this, tie=Tie("similar", 0.3)) == [1, 0]
