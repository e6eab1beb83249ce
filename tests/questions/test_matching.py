import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.questions.matching import FORMATS, Attempt

CAPITAL, EITHER = "What is the capital of France?", "Is the capital of France Paris or Lyon?"
SUM, PICK = "What is 6 times 7?", "Which is a mammal?\nA) a trout\nB) a whale\nC) a crow"
CASES = {
    ("exact", CAPITAL, "Paris"): (
        [
            *["paris", " PARIS. ", "**Answer:** Paris", "ANSWER:\nParis", "The capital of France is Paris."],
            *[
                "Sure! It's Paris.\nHope that helps!",
                "Paris. It is a large city on the Seine.",
                "Not Lyon.\nANSWER: Paris",
            ],
        ],
        [
            *[
                "",
                "Lyon",
                "Not Paris",
                "It isn't Paris.",
                "Paris or Lyon",
                "Paris, Lyon, Nice",
                "Lyon\nParis",
                "Parisian",
            ],
            *[
                "ANSWER: Lyon\nANSWER: Paris",
                "Paris. Actually it is the city of Lyon.",
                "Paris is wrong.",
                "Paris Hilton",
            ],
        ],
    ),
    ("exact", EITHER, "Paris"): (["Paris", "It is Paris"], [EITHER, "Paris or Lyon", "Paris Lyon"]),
    ("exact", "?", "São Paulo | the U.S."): (["Sao Paulo", "US", "The U.S"], ["Paulo"]),
    ("exact", "?", "C++"): (["c++"], ["C", "C#"]),
    ("exact", "?", "007"): (["007", "ANSWER: 007"], ["7"]),
    ("exact", "?", "<="): (["<=", "ANSWER: <="], [">=", ""]),
    ("exact", "?", "O+"): (["O+"], ["O-", "O"]),
    ("exact", "?", "x - 1 > 3"): (["x-1>3", "ANSWER: x - 1 > 3"], ["x + 1 > 3", "x - 1 < 3"]),
    ("exact", "?", "a/b"): (["a / b"], ["a*b"]),
    ("exact", "?", "A-"): (["A-", "It is A-."], ["A", "A+"]),
    ("exact", "?", "50%"): (["50", "50 percent"], ["$50"]),
    ("exact", "?", "Lima"): (
        ["**Answer:** It is Lima.\n\nANSWER: Lima", "ANSWER: <Lima>", r"ANSWER: $\boxed{\text{Lima}}$", "- *Lima*"],
        [
            "Lima. It is in fact the city of Cusco that is the capital.",
            "Lima / Cusco",
            "let me know if " + " " * 19_000 + "1",
        ],
    ),
    ("number", "What is 3 times 4?", "12"): (
        ["ANSWER: <12>", "12 m^2", "ANSWER: 3 * 4 = 12"],
        ["ANSWER: 3, 4, 12", "12k"],
    ),
    ("number", "Solve x^2 = 18.", "3"): (["x = 3"], [r"3\sqrt{2}", "3π", "√3", "minus 3", "\u20133"]),
    ("number", "?", "0.3333333333333333333333333333"): ([r"\frac{1}{3}", "0.3333"], ["0.3", "0.334"]),
    ("keywords", "?", "salt; flour"): (
        [
            "It needs no sugar, just flour and salt.",
            "Not only flour and salt, but also water.",
            "Flour and salt, no sugar.",
        ],
        ["It does not contain these:\n- salt\n- flour", "Flour, yes. Salt is not needed."],
    ),
    ("exact", "?", "A"): (["A", "The answer is A."], ["B", "A B", "It is a mystery"]),
    ("exact", "?", "OK"): (["ok", "OK."], ["no"]),
    ("exact", "?", "東京"): (["東京。", "ANSWER: 東京"], ["京都"]),
    ("exact", "Is it?", "No"): (["No.", "No, it is not."], ["Yes", "No or yes", "Not sure"]),
    ("number", SUM, "42"): (
        ["42", "42.0", "forty-two", "6 times 7 is 42.", "$42", "4.2e1", "84/2", "6*7 = 6*5 + 12\nANSWER: 42 apples"],
        ["420", "4.2", "-42", "not 42", "41, 42, 43", "42 or so or 7", "more than 42", "42 million", "42.4", "41 042"],
    ),
    ("number", "?", "1234.5"): (["1,234.50", "1 234.5"], ["1234", "12345"]),
    ("number", "?", "3.14"): (["3.14", "3.14159"], ["3.1", "3.15"]),
    ("number", "?", "0.01"): (["0.01", ".01"], ["0.014", "0.006"]),
    ("number", "?", "-5"): (["\u22125", "ANSWER: -5"], ["5"]),
    ("choice", PICK, "B"): (
        ["B", "(b)", "B) a whale", "a whale", "The answer is B.", "Option B is correct", "A whale is a mammal."],
        ["A", "A B", "A, B, C", "B or C", "not B", "B) a trout", PICK],
    ),
    ("choice", PICK, "A"): (["A", "A. A trout", "trout"], ["a whale", "It is a crow", "B"]),
    ("list", "Name the colours.", "red; green; 2"): (
        ["2, Green and red", "Here they are:\n- red\n- green\n- two", "The colours are red; green; 2."],
        ["red, green", "red, green, 2, blue", "red, red, 2", "not red, green, 2"],
    ),
    ("list", "?", "Trinidad and Tobago; Peru"): (["Peru, Trinidad and Tobago"], ["Peru, Trinidad"]),
    ("f1", "?", "the Treaty of Versailles"): (
        ["Treaty of Versailles", "It was the Versailles treaty."],
        ["not the Treaty of Versailles"],
    ),
    ("keywords", "?", "chlorophyll; sunlight|light"): (
        ["Chlorophyll absorbs light.", "Not soil. Sunlight and chlorophyll do it."],
        ["Neither chlorophyll nor sunlight.", "chlorophyll sunlight " + "word " * 300],
    ),
}


@pytest.mark.parametrize(("match", "question", "key"), CASES)
def test_right_and_wrong_replies(match, question, key):
    right, wrong = CASES[match, question, key]
    assert [reply for reply in (*right, *wrong) if Attempt(question, key, reply).score(match) >= 0.8] == right


def test_keywords_give_partial_credit_and_reciting_gives_none():
    assert Attempt("?", "salt; flour; yeast; water", "Flour and water, but no salt.").score("keywords") == 0.5
    assert Attempt("?", "salt", "Oslo. Salt. Mozart.", {"oslo", "salt", "mozart"}).score("keywords") == 0


NAMES = st.from_regex(r"[A-Z][b-df-hj-np-tv-z]{4,7}", fullmatch=True)


@given(st.lists(NAMES, min_size=2, max_size=5, unique=True), st.sampled_from([", ", " or ", "\n", ". ", "; ", " "]))
def test_an_answer_passes_alone_and_never_among_others(names, separator):
    for key in names:
        assert Attempt("Who?", key, f"Happy to help!\n\n{key}\n\nThanks.").score("exact") == 1
        assert Attempt("Who?", key, separator.join(names)).score("exact") == 0
        assert Attempt("Who?", key, "ANSWER: " + separator.replace("\n", "\nANSWER: ").join(names)).score("exact") == 0


@given(st.text(), st.sampled_from(list(FORMATS)))
def test_any_reply_gets_a_score(reply, match):
    assert 0 <= Attempt(PICK, "2" if match == "number" else "B", reply).score(match) <= 1
