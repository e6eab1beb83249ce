import base64
import json
from pathlib import Path

import pytest

from benchmarks.questions import Questions
from green_agent import BadRequest, Settings, assess, audit, export
from tests.support.product import assess_over_a2a, green_agent, served

CLEAN = 'question,answer,level\nCapital of Peru?,Lima,easy\n"Bond, James: his number?",007,easy\nHalf of 5?,2.5,hard\n'
RECORDS = [
    ("Capital of Peru?", "Lima", "easy"),
    ("Bond, James: his number?", "007", "easy"),
    ("Half of 5?", 2.5, "hard"),
]
SAVED = {
    "mark.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons.csv": "sep=;\nQuestion; ANSWER ;Level;\nCapital of Peru?;Lima;easy;\n;;;\n"
    "Bond, James: his number?;007;Easy.;\nHalf of 5?;2,5;hard;\n",
    "title.csv": "One question, and two more,\n\n" + CLEAN.replace("easy\n", "easy\n\n") + ",,\n",
    "tabs.tsv": "question\tanswer\tlevel\n" + "\n".join("\t".join(map(str, record)) for record in RECORDS),
    "lines.jsonl": "\n\n".join(json.dumps({"Question": q, "answer": a, "level": level}) for q, a, level in RECORDS),
}


def read(name, text):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Questions(name)


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_it_is_really_saved_reads_like_a_clean_one(name):
    clean, saved = read("clean.csv", CLEAN), read(name, SAVED[name])
    assert [(task.answer, task.match, task.tags["level"]) for task in clean.tasks(Settings())] == [
        *[("Lima", "exact", "easy"), ("007", "exact", "easy"), ("2.5", "number", "hard")]
    ]
    assert (saved.tasks(Settings()), saved.version) == (clean.tasks(Settings()), clean.version)


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.csv", 'question,answer\n"Two\nlines",1\nNo answer,\n', "line 4: there is no answer"),
        ("a.csv", "question,answer\nOne, two,3\n", "line 2: a cell has no heading"),
        ("a.csv", 'question,answer\nq,a\n"Open,a\nq,a\n', "line 3: the quotation marks"),
        ("a.csv", "id,question,answer\n1,q,a\n1,r,b\n", "line 3: the id '1' is that of line 2"),
        ("a.csv", "question,answer,match\nq,a,fuzzy\n", "line 2: there is no match 'fuzzy'"),
        ("a.csv", "question,answer,match\nq,many,number\n", "line 2: the answer 'many' is not a number"),
        ("a.csv", "question;answer\nq;1,234\n", "line 2: 1,234 may mean 1234 or 1.2340"),
        ("a.csv", "question,answer,rubrik\nq,a,b\n", "Did you mean 'rubric'"),
        ("a.csv", "question,answer,files\nq,a,../../x\n", "line 2: there is no file"),
        ("a.jsonl", '{"question": "q", "answer": ["NYC", "New York"]}', "line 1: the answer is a list"),
        ("a.csv", "prompt,answer\nq,a\n", "no header row"),
        ("a.csv", "question,answer\nCafé?,a\n".encode("cp1252"), "not UTF-8"),
        ("a.jsonl", '{"question": "q", "answer": "a"}\n{"question": \n', "line 2: this is not one JSON object"),
    ],
)
def test_a_bad_row_is_named_by_its_line(name, text, complaint):
    with pytest.raises(BadRequest, match=complaint):
        read(name, text)


def test_options_in_columns_or_in_a_list_are_sent_with_the_question():
    listed = read("a.jsonl", '{"question": "Fly?", "choices": ["cow", "owl"], "answer": "owl", "correct": "owl"}')
    (task,) = read("a.csv", "question,A,B,answer\nFly?,cow,owl,B\n").tasks(Settings())
    assert ([task], task.text, task.match, task.tags) == (
        listed.tasks(Settings()),
        "Fly?\nA) cow\nB) owl",
        "choice",
        {},
    )


def test_a_reference_that_no_judge_could_read_is_refused():
    Path("work.pdf").write_bytes(b"%PDF\0\xff")
    with pytest.raises(BadRequest, match="line 2: a judge is shown only text"):
        read("a.csv", "question,reference\nWrite.,work.pdf\n")


async def test_run_states_the_format_and_serve_offers_the_file_by_name(agent):
    Path("quiz.csv").write_text(CLEAN.replace("level", "level,explanation").replace("easy", "easy,the secret"))
    participant = await agent(lambda heard: "ANSWER: Lima" if "Peru" in heard[0] else "ANSWER: 7")
    row = (await green_agent("run", "quiz.csv", "--agent", participant.url, "--json")).json
    assert (row["task_rewards"], row["floor"], "secret" in json.dumps(row["metrics"])) == (
        {"1": 1, "2": 0, "3": 0},
        0,
        False,
    )
    assert next(iter(participant.contexts.values()))[0].startswith("Capital of Peru?\n\nEnd your reply with")
    async with served("serve", "--benchmark", "quiz.csv") as url:
        assert (await assess_over_a2a(url, participant.url, benchmark="quiz"))["task_rewards"] == row["task_rewards"]
    assert (await audit("quiz.csv")).shortfalls == []


@pytest.mark.parametrize("version", ["0.3", "1.0"])
async def test_attachments_go_out_and_deliverables_are_stored(agent, version):
    Path("chart.png").write_bytes(content := bytes(range(256)))
    Path("quiz.csv").write_text("question,answer,files\nWhat is it?,a chart,chart.png\n")
    participant = await agent(
        lambda heard: {"parts": participant.requests[0]["params"]["message"]["parts"]}, version=version
    )
    (record,) = [record async for record in export((await assess("quiz.csv", participant.url))["run_id"])]
    (file,) = record["trial"]["steps"][1]["files"]
    assert (file["name"], file["media_type"], base64.urlsafe_b64decode(file["content"])) == (
        "chart.png",
        "image/png",
        content,
    )
