"""The agent's tools. In a plain object τ² writes numbers as strings, and so do these."""

from typing import Any

from benchmarks.tau.domains.rules import DomainTools, Json, Refusal, transfer_to_human_agents
from benchmarks.tau.domains.telecom.records import BILL, TODAY
from benchmarks.tau.domains.telecom.world import Telecom

KINDS = {"L": "Line", "D": "Device", "B": "Bill", "C": "Customer", "P": "Plan"}

tools = DomainTools()
tools.reads(transfer_to_human_agents)


@tools.reads
def get_customer_by_phone(world: Telecom, phone_number: str) -> Json:
    return world.customer_with_number(phone_number)


@tools.reads
def get_customer_by_id(world: Telecom, customer_id: str) -> Json:
    return world.record("Customer", customer_id)


@tools.reads
def get_customer_by_name(world: Telecom, full_name: str, dob: str) -> list[Json]:
    wanted = full_name.lower(), dob
    return [c for _, c in world.customers.scan() if (c["full_name"].lower(), c["date_of_birth"]) == wanted]


@tools.reads
def get_details_by_id(world: Telecom, id: str) -> Json:
    for letter, kind in KINDS.items():
        if id.startswith(letter):
            return world.record(kind, id)
    raise Refusal(f"Unknown ID format or type: {id}")


@tools.reads
def get_bills_for_customer(world: Telecom, customer_id: str, limit: int = 12) -> list[Json]:
    bills = [world.bills[key] for key in world.record("Customer", customer_id)["bill_ids"]]
    return sorted(bills, key=lambda bill: bill["issue_date"], reverse=True)[:limit]


@tools.reads
def get_data_usage(world: Telecom, customer_id: str, line_id: str) -> Json:
    line = world.line_of(customer_id, line_id)
    return {
        "line_id": line_id,
        "data_used_gb": str(line["data_used_gb"]),
        "data_limit_gb": str(world.plans[line["plan_id"]]["data_limit_gb"]),
        "data_refueling_gb": str(line["data_refueling_gb"]),
        "cycle_end_date": "2025-02-28",
    }


@tools.writes
def suspend_line(world: Telecom, customer_id: str, line_id: str, reason: str) -> Json:
    line = world.line_of(customer_id, line_id)
    if line["status"] != "Active":
        raise Refusal("Line must be active to suspend")
    line.update(status="Suspended", suspension_start_date=TODAY)
    return {"message": "Line suspended successfully. $5/month holding fee will apply.", "line": line}


@tools.writes
def resume_line(world: Telecom, customer_id: str, line_id: str) -> Json:
    line = world.line_of(customer_id, line_id)
    if line["status"] not in ("Suspended", "Pending Activation"):
        raise Refusal("Line must be suspended to resume")
    line.update(status="Active", suspension_start_date=None)
    return {"message": "Line resumed successfully", "line": line}


@tools.writes
def send_payment_request(world: Telecom, customer_id: str, bill_id: str) -> str:
    customer = world.record("Customer", customer_id)
    if world.bill_in_state(customer, "Awaiting Payment"):
        raise Refusal("A bill is already awaiting payment for this customer")
    if bill_id not in customer["bill_ids"]:
        raise Refusal(f"Bill {bill_id} not found for customer {customer_id}")
    world.bills[bill_id]["status"] = "Awaiting Payment"
    return f"Payment request sent to the customer for bill {bill_id}"


@tools.writes
def enable_roaming(world: Telecom, customer_id: str, line_id: str) -> str:
    return _set_roaming(world.line_of(customer_id, line_id), True)


@tools.writes
def disable_roaming(world: Telecom, customer_id: str, line_id: str) -> str:
    return _set_roaming(world.line_of(customer_id, line_id), False)


def _set_roaming(line: Json, enabled: bool) -> str:
    word, unchanged = "enabled" if enabled else "disabled", line["roaming_enabled"] == enabled
    line["roaming_enabled"] = enabled
    return f"Roaming was already {word}" if unchanged else f"Roaming {word} successfully"


@tools.writes
def refuel_data(world: Telecom, customer_id: str, line_id: str, gb_amount: float) -> Json:
    line, customer = world.line_of(customer_id, line_id), world.customers[customer_id]
    if gb_amount <= 0:
        raise Refusal("Refuel amount must be positive")
    rate = world.plans[line["plan_id"]]["data_refueling_price_per_gb"]
    charge = gb_amount * rate
    line["data_refueling_gb"] += gb_amount
    # Upstream draws a new bill's id at random. Ours is fixed, so that a trial can be replayed.
    bill = world.bill_in_state(customer, "Draft") or open_bill(world, customer, f"B{len(world.bills):08x}", 3, "Draft")
    add_charge(bill, f"Data refueling: {gb_amount} GB at ${rate}/GB", charge)
    return {
        "message": f"Successfully added {gb_amount} GB of data for line {line_id} for ${charge:.2f}",
        "new_data_refueling_gb": str(line["data_refueling_gb"]),
        "charge": str(charge),
    }


def open_bill(world: Telecom, customer: Json, bill_id: str, month: int, status: str) -> Json:
    """For January or March, the months on either side of the domain's fixed date."""
    first, due, last = (f"2025-{month:02}-{day:02}" for day in (1, 15, 31))
    values: tuple[Any, ...] = (bill_id, customer["customer_id"], first, last, first, 0.0, due, [], status)
    world.bills[bill_id] = dict(zip(BILL, values, strict=True))
    customer["bill_ids"].append(bill_id)
    return world.bills[bill_id]


def add_charge(bill: Json, description: str, amount: float) -> None:
    bill["line_items"].append({"description": description, "amount": amount, "date": TODAY, "item_type": "Charge"})
    bill["total_due"] += amount
