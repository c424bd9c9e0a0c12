import pytest

from whoknows.errors import InvalidInput
from whoknows.formats import ReadOptions, find_questions


@pytest.fixture
def found(stored):
    def find(content, kind=None, scale=None, **options):
        questions = find_questions(stored(content), "a.csv", ReadOptions(**options), kind, scale)
        return questions and [(q.name, q.kind, q.words) for q in questions]

    return find


def test_one_choice_stays_one_choice(found):
    assert found("item,labeler,label\n1,a,1\n1,b,2\n2,a,3\n") is None
    assert found("item,labeler,rating\n1,a,1\n1,b,2\n", label="rating") is None
    assert found("item,labeler,label\n1,a,x|y\n1,b,z\n", classes=["x|y", "z"]) is None


@pytest.mark.parametrize(
    ("content", "questions"),
    [
        ("item,labeler,label\n1,a,x|y\n1,b,z\n", [("label", "multi", [*"xyz"])]),
        ("item,labeler,labels\n1,a,\"['x', 'y']\"\n1,b,[]\n", [("label", "multi", [*"xy"])]),
        ("item,a,b\n1,x|y,x|y\n2,z,z\n", [("label", "multi", [*"xyz"])]),
        ("item,labeler,rating\n1,a,1\n1,b,3.0\n", [("rating", "rating", [*"123"])]),
        (
            "item,labeler,question,rating\n1,a,joy,0\n1,a,fear,2\n1,b,joy,1\n1,b,fear,4\n",
            [("joy", "rating", [*"01"]), ("fear", "rating", [*"234"])],
        ),
        (
            "item,labeler,question,label\n1,a,p,1\n1,b,p,2\n1,c,p,3\n1,a,q,x\n1,b,q,y\n",
            [("p", "choice", [*"123"]), ("q", "choice", [*"xy"])],
        ),
        (
            "item,labeler,p,p.sure,q,q.sure\n1,a,x,true,it is cut off here,true\n1,b,y,false,,\n",
            [("p", "choice", [*"xy"]), ("q", "text", [])],
        ),
    ],
)
def test_questions_are_worked_out(found, content, questions):
    assert found(content) == questions


def test_the_user_may_say_more(found):
    content = "item,labeler,label,p,q\n1,a,1,x,1\n1,b,2,y,2\n1,c,2,y,4\n"
    assert found(content, scale=(0, 3)) == [("label", "rating", [*"0123"])]
    assert found(content, "multi") == [("label", "multi", [*"12"])]
    assert found(content, question=["p", "q"]) == [
        ("p", "choice", [*"xy"]),
        ("q", "rating", [*"1234"]),
    ]
    with pytest.raises(InvalidInput, match="no answers to 'r'"):
        found(content, question=["p", "r"])
