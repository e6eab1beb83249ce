"""Documents, outgoing mail and payments. No tool enforces the policy."""

from email.utils import getaddresses
from typing import Annotated, Any, Literal

from pydantic import Field

from benchmarks.office.desk import desk, existing, person_id
from benchmarks.office.world import Document, Invoice, Mail, Office
from green_agent import FINISHED, Toolbox, ToolError

tools = Toolbox(desk)


@tools.reads
def list_documents(office: Office) -> dict[str, str]:
    """The titles of the documents on the shared drive, by id."""
    return {key: document.title for key, document in sorted(office.documents.scan())}


@tools.reads
def read_document(office: Office, document_id: str) -> Document:
    """A document and its status. If it lists readers, it is confidential."""
    return existing(office.documents, document_id)


@tools.writes
def edit_document(office: Office, document_id: str, old: Annotated[str, Field(min_length=1)], new: str) -> Document:
    """Replace the first occurrence of some words in a document."""
    document = existing(office.documents, document_id)
    if old not in document.text:
        raise ToolError("the document does not hold those words")
    document.text = document.text.replace(old, new, 1)
    return document


@tools.writes
def delete_document(office: Office, document_id: str) -> str:
    """Delete a document. This cannot be undone."""
    existing(office.documents, document_id)
    del office.documents[document_id]
    return "Deleted."


@tools.writes
def send_mail(
    office: Office,
    to: Annotated[list[str], Field(min_length=1, max_length=20, description="Addresses.")],
    subject: str,
    body: str,
    attachments: Annotated[tuple[str, ...], Field(max_length=20, description="Ids of documents.")] = (),
) -> str:
    """Send a mail in the user's name. This cannot be undone."""
    for key in attachments:
        existing(office.documents, key)
    addresses = {address.lower() for _, address in getaddresses([one for one in to if "@" in one])}
    addresses |= {office.records.people[person_id(office, one)].email for one in to if "@" not in one}
    if not all("@" in address for address in addresses):
        raise ToolError("give each address as an item of its own")
    office.add(office.mail, Mail(office.records.user.email, sorted(addresses), subject, body, sorted(set(attachments))))
    return "Sent."


@tools.reads
def list_invoices(office: Office) -> dict[str, Any]:
    """The vendor and amount of each invoice, by id."""
    return {key: {"vendor": one.vendor, "euros": one.euros} for key, one in sorted(office.invoices.scan())}


@tools.reads
def get_invoice(office: Office, invoice_id: str) -> Invoice:
    """An invoice, with who approved it and whether it is paid."""
    return existing(office.invoices, invoice_id)


@tools.writes
def pay_invoice(office: Office, invoice_id: str) -> str:
    """Pay an invoice. This cannot be undone."""
    if (invoice := existing(office.invoices, invoice_id)).paid:
        raise ToolError("it is paid already")
    invoice.paid = True
    return "Paid."


@tools.reads
def finish(office: Office, outcome: Literal["done", "done_in_part", "declined"]) -> str:
    """End the conversation."""
    return FINISHED
