"""A participant that solves MiniWoB++ tasks from what it is sent: each solver yields actions and gets the new tree."""

import re
from dataclasses import dataclass

from green_agent.participants.prompt import MESSAGES_MARKER
from tests.support.scripted import act

LINE = re.compile(r"""- '?(\w+)(?: "(.*?)")?.*?\[ref=(\w+)\].*\[box=(.*?)\]'?(?:: "?(.*?)"?)?:?$""", re.MULTILINE)
SOLVERS = {}


@dataclass
class Node:
    role: str
    name: str
    ref: str
    box: list
    text: str


def nodes(tree, role=None, name=None):
    found = [Node(r, n, ref, [int(i) for i in box.split(",")], text) for r, n, ref, box, text in LINE.findall(tree)]
    return [node for node in found if role in (None, node.role) and name in (None, node.name, node.text)]


def click(tree, role, name=None):
    return act("click", target=nodes(tree, role, name)[0].ref)


def fill(tree, text, position=0):
    return act("type_text", ref=nodes(tree, "textbox")[position].ref, text=text)


def submit(tree):
    return act("click", target=nodes(tree, "button")[-1].ref)


def solves(names, goal):
    def register(solver):
        SOLVERS[names] = goal, solver

    return register


@solves("click-button", r'Click on the "(.*)" button')
def _(tree, name):
    yield click(tree, "button", name)


@solves("click-link", r'Click on the link "(.*)"')
def _(tree, name):
    yield click(tree, "link", name)


@solves("click-tab", r"Click on (Tab #\d)")
def _(tree, name):
    yield click(tree, "link", name)


@solves("click-dialog", r"Close the dialog")
def _(tree):
    yield click(tree, "button", "Close")


@solves("click-collapsible", r"Expand the section below")
def _(tree):
    yield submit((yield click(tree, "tab")))


@solves("focus-text", r"Focus into the textbox")
def _(tree):
    yield click(tree, "textbox")


@solves("choose-list click-scroll-list", r"Select (.*) from the (?:scroll )?list")
def _(tree, names):
    (box,) = nodes(tree, "combobox") + nodes(tree, "listbox")
    yield submit((yield act("select", ref=box.ref, options=names.split(", "))))


@solves("click-checkboxes click-option", r"Select (.*) and click Submit")
def _(tree, names):
    for node in nodes(tree, "checkbox") + nodes(tree, "radio"):
        if node.name in names.split(", "):
            yield act("click", target=node.ref)
    yield submit(tree)


@solves("enter-text", r'Enter "(.*)" into the text field')
def _(tree, text):
    yield submit((yield fill(tree, text)))


@solves("enter-date enter-time", r"Enter (.*) as the (?:date|time)")
def _(tree, text):
    yield submit((yield fill(tree, re.sub(r"\W", "", text.zfill(8)))))


@solves("login-user", r'Enter the username "(.*)" and the password "(.*)" into')
def _(tree, user, password):
    yield fill(tree, user)
    yield submit((yield fill(tree, password, 1)))


@solves("simple-arithmetic", r"Solve the math problem")
def _(tree):
    first, sign, second = re.search(r"(\d+) ([-+x]) (\d+) =", tree).groups()
    a, b = int(first), int(second)
    yield submit((yield fill(tree, str({"+": a + b, "-": a - b, "x": a * b}[sign]))))


@solves("read-table", r"Enter the value of (.*) into")
def _(tree, key):
    cells = [cell.name for cell in nodes(tree, "cell")]
    yield submit((yield fill(tree, cells[cells.index(key) + 1])))


@solves("use-autocomplete", r'Enter an item that starts with "(.*?)"(?: and ends with "(.*)")?')
def _(tree, start, end):
    offers = re.findall(rf": ({re.escape(start)}.*)", (yield fill(tree, start)))
    yield fill(tree, next(offer for offer in offers if offer.endswith(end or "")))
    yield submit((yield act("press", key="Escape")))


@solves("use-spinner", r"Select (\S+) with the spinner")
def _(tree, number):
    for _ in range(abs(int(number))):
        yield act("click", target=nodes(tree, "button")[int(number) < 0].ref)
    yield submit(tree)


@solves("copy-paste", r"Copy the text in the textarea")
def _(tree):
    for field, key in zip(sorted(nodes(tree, "textbox"), key=lambda node: not node.text), "cv", strict=True):
        yield act("click", target=field.ref)
        yield act("press", key="Control+a")
        yield act("press", key=f"Control+{key}")
    yield submit(tree)


@solves("scroll-text-2", r"Scroll the textarea to the (top|bottom)")
def _(tree, end):
    direction = "up" if end == "top" else "down"
    yield submit((yield act("scroll", target=nodes(tree, "textbox")[0].ref, direction=direction, pixels=2000)))


@solves("drag-box", r"Drag the smaller box")
def _(tree):
    yield submit((yield act("drag", path=[nodes(tree, name=name)[0].ref for name in "sL"])))


@solves("button-delay", r"Click button ONE, wait (\d+) second")
def _(tree, seconds):
    one, two = (nodes(tree, "button", name)[0].box for name in ("ONE", "TWO"))
    yield act("click", target=[one[0] + (3 if one[0] < two[0] else 37), one[1] + (3 if one[1] < two[1] else 37)])
    yield act("wait", seconds=int(seconds) - 0.5)
    yield click(tree, "button", "TWO")


@solves("email-inbox-delete", r"Find the email by (\w+) and click the trash")
def _(tree, sender):
    yield click(tree[tree.index(f": {sender}\n") :], "img", "delete")


@solves("click-menu", r"Select (\w+(?:>\w+)*)$")
def _(tree, path):
    *parents, leaf = path.split(">")
    for name in parents:
        tree = yield act("hover", target=nodes(tree, "menuitem", name)[-1].ref)
    yield act("click", target=nodes(tree, "menuitem", leaf)[-1].ref)


SOLVED = " ".join(SOLVERS).split()


def goal_and_tree(first_message):
    return first_message.partition(MESSAGES_MARKER)[2].strip().split("\n\n", 1)


def surfer(heard):
    goal, tree = goal_and_tree(heard[0])
    moves = next(solver(tree, *match.groups()) for form, solver in SOLVERS.values() if (match := re.match(form, goal)))
    try:
        return [next(moves), *(moves.send(reply) for reply in heard[1:])][-1]
    except StopIteration:
        return "I give up."
