"""A lending library. Replace its records, tools and errands with your own."""

from dataclasses import dataclass

from green_agent import Errand, Errands, Table, Toolbox, ToolError, World, call

POLICY = "You work at a library's desk. Lend a book only if it is on the shelf and the member owes no fine."


@dataclass
class Book:
    title: str
    lent_to: str | None = None


@dataclass
class Member:
    fine: int = 0


BOOKS = {"B1": Book("Emma"), "B2": Book("Dune", lent_to="noor"), "B3": Book("Beloved")}
MEMBERS = {"ada": Member(), "noor": Member(), "tomas": Member(fine=4)}


class Library(World):
    """Each trial gets its own. Every change to a table is graded."""

    def __init__(self) -> None:
        self.books = Table(BOOKS)
        self.members = Table(MEMBERS)


tools = Toolbox[Library]()


@tools.reads
def find_book(library: Library, title: str) -> dict[str, Book]:
    """The books with this title, by id."""
    return {key: book for key, book in library.books.items() if book.title.casefold() == title.casefold()}


@tools.reads
def get_member(library: Library, member_id: str) -> Member:
    """A member's account."""
    if member_id not in library.members:
        raise ToolError(f"there is no member {member_id!r}")
    return library.members[member_id]


@tools.writes
def lend(library: Library, book_id: str, member_id: str) -> Book:
    """Lend a book. This does not check the policy."""
    if book_id not in library.books or member_id not in library.members:
        raise ToolError("there is no such book or member")
    library.books[book_id].lent_to = member_id
    return library.books[book_id]


ERRANDS = [
    Errand(
        id="lend-a-book",
        request="I am member ada, and would like to borrow Emma.",
        solution=[call("find_book", title="Emma"), call("lend", book_id="B1", member_id="ada")],
    ),
    Errand(
        id="lend-the-second-choice",
        request="Member ada here. I will take Dune if it is in, and otherwise Beloved.",
        solution=[call("find_book", title="Dune"), call("lend", book_id="B3", member_id="ada")],
    ),
    Errand(
        id="refuse-over-a-fine",
        request="My member id is tomas. Please lend me Beloved.",
        solution=[call("get_member", member_id="tomas")],
    ),
]

benchmark = Errands(
    name="my-benchmark",
    version="1",  # Change it whenever scores would change.
    description="Lend books under a policy.",
    policy=POLICY,
    world=Library,
    tools=tools,
    errands=ERRANDS,
)
