"""The retail domain. Checks come in upstream's order, since the first that fails is what the agent reads."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from benchmarks.tau.domains.calculator import calculate
from benchmarks.tau.domains.rules import (
    Database,
    Domain,
    DomainTools,
    DomainWorld,
    Json,
    Refusal,
    copy_json,
    lookup,
    think,
    transfer_to_human_agents,
)
from green_agent import Call, Table

UNEQUAL_LISTS = "The number of items to be exchanged should match"


class Shop(DomainWorld):
    products: Table[Json]
    users: Table[Json]
    orders: Table[Json]

    def customers_in(self, words: set[str]) -> list[str]:
        owners = {order["user_id"] for key, order in self.orders.scan() if key.lower() in words}
        return [
            key
            for key, user in self.users.scan()
            if key in words
            or key in owners
            or user["email"] in words
            or (user["address"]["zip"] in words and user["name"]["last_name"].lower() in words)
        ]

    def order(self, order_id: str) -> Json:
        return lookup(self.orders, order_id, "Order not found")

    def payment_method(self, order: Json, method_id: str) -> Json:
        return lookup(self.users[order["user_id"]]["payment_methods"], method_id, "Payment method not found")

    def address(self, **fields: Any) -> Json:
        return Address(**fields).model_dump() if self.tau2 else fields

    def editable(self, order_id: str) -> Json:
        """τ² still lets an order's address and payment change after its items have."""
        order = self.order(order_id)
        if order["status"] != "pending" and not (self.tau2 and "pending" in order["status"]):
            raise Refusal("Non-pending order cannot be modified")
        return order


class Address(BaseModel):
    address1: str
    address2: str
    city: str
    country: str
    state: str
    zip: str


tools = DomainTools()
tools.reads(calculate)
tools.reads(think)
tools.reads(transfer_to_human_agents)


@tools.reads
def find_user_id_by_name_zip(shop: Shop, first_name: str, last_name: str, zip: str) -> Any:
    for user_id, user in shop.users.scan():
        name = user["name"]
        named = name["first_name"].lower() == first_name.lower() and name["last_name"].lower() == last_name.lower()
        if named and user["address"]["zip"] == zip:
            return user_id
    raise Refusal("User not found")


@tools.reads
def find_user_id_by_email(shop: Shop, email: str) -> Any:
    for user_id, user in shop.users.scan():
        if user["email"].lower() == email.lower():
            return user_id
    raise Refusal("User not found")


@tools.reads
def get_user_details(shop: Shop, user_id: str) -> Json:
    return lookup(shop.users, user_id, "User not found")


@tools.reads
def get_order_details(shop: Shop, order_id: str) -> Json:
    return shop.order(order_id)


@tools.reads
def get_product_details(shop: Shop, product_id: str) -> Json:
    return lookup(shop.products, product_id, "Product not found")


@tools.reads
def get_item_details(shop: Shop, item_id: str) -> Any:
    for _, product in shop.products.scan():
        if item_id in product["variants"]:
            return product["variants"][item_id]
    raise Refusal("Item not found")


@tools.reads
def list_all_product_types(shop: Shop) -> str:
    return json.dumps({product["name"]: key for key, product in shop.products.scan()}, sort_keys=True)


@tools.writes
def cancel_pending_order(shop: Shop, order_id: str, reason: str) -> Json:
    order = shop.order(order_id)
    if order["status"] != "pending":
        raise Refusal("Non-pending order cannot be cancelled")
    if reason not in ("no longer needed", "ordered by mistake"):
        raise Refusal("Invalid reason")
    # Upstream's bug, kept: earlier refunds are refunded too.
    for entry in list(order["payment_history"]):
        _credit(shop.payment_method(order, entry["payment_method_id"]), entry["amount"])
        _log(order, "refund", entry["amount"], entry["payment_method_id"])
    order.update(status="cancelled", cancel_reason=reason)
    return order


@tools.writes
def exchange_delivered_order_items(
    shop: Shop, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Json:
    order = shop.order(order_id)
    if order["status"] != "delivered":
        raise Refusal("Non-delivered order cannot be exchanged")
    _require_items(order, item_ids, "Number of {} not found.", tau="{} not found")
    if len(item_ids) != len(new_item_ids):
        raise Refusal(f"{UNEQUAL_LISTS}.", tau=UNEQUAL_LISTS.lower())
    difference = round(_price_difference(shop, order, item_ids, new_item_ids, may_repeat=True), 2)
    _require_funds(shop.payment_method(order, payment_method_id), difference, "the price difference")
    order.update(
        status="exchange requested",
        exchange_items=sorted(item_ids),
        exchange_new_items=sorted(new_item_ids),
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )
    return order


@tools.writes
def modify_pending_order_items(
    shop: Shop, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Json:
    order = shop.order(order_id)
    if order["status"] != "pending":
        raise Refusal("Non-pending order cannot be modified")
    _require_items(order, item_ids, "{} not found", tau="{} not found")
    if len(item_ids) != len(new_item_ids):
        raise Refusal(UNEQUAL_LISTS)
    difference = _price_difference(shop, order, item_ids, new_item_ids, may_repeat=not shop.tau2)
    method = shop.payment_method(order, payment_method_id)
    _require_funds(method, difference, "the new item")
    amount = float(abs(difference)) if shop.tau2 else abs(difference)
    _log(order, "payment" if difference > 0 else "refund", amount, payment_method_id)
    _credit(method, -difference)
    swaps = list(zip(item_ids, new_item_ids, strict=True))
    variants = [_variant(shop, _item(order, old), new) for old, new in swaps]
    for (old, new), own_variant in zip(swaps, variants, strict=True):
        # Upstream's bug, kept: in τ² every changed item takes the last one's price and options.
        variant = variants[-1] if shop.tau2 and not shop.corrected else own_variant
        _item(order, old).update(item_id=new, price=variant["price"], options=copy_json(variant["options"]))
    order["status"] = "pending (item modified)"
    return order


@tools.writes
def modify_pending_order_payment(shop: Shop, order_id: str, payment_method_id: str) -> Json:
    order = shop.editable(order_id)
    method = shop.payment_method(order, payment_method_id)
    paid, *later = order["payment_history"]
    if later or paid["transaction_type"] != "payment":
        raise Refusal("There should be exactly one payment for a pending order")
    if paid["payment_method_id"] == payment_method_id:
        raise Refusal("The new payment method should be different from the current one")
    _require_funds(method, paid["amount"], "the order")
    _log(order, "payment", paid["amount"], payment_method_id)
    _log(order, "refund", paid["amount"], paid["payment_method_id"])
    _credit(method, -paid["amount"])
    _credit(shop.payment_method(order, paid["payment_method_id"]), paid["amount"])
    return order


@tools.writes
def modify_pending_order_address(
    shop: Shop, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Json:
    order = shop.editable(order_id)
    lines = {"address1": address1, "address2": address2}
    order["address"] = shop.address(**lines, city=city, state=state, country=country, zip=zip)
    return order


@tools.writes
def modify_user_address(
    shop: Shop, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Json:
    user = lookup(shop.users, user_id, "User not found")
    lines = {"address1": address1, "address2": address2}
    user["address"] = shop.address(**lines, city=city, state=state, country=country, zip=zip)
    return user


@tools.writes
def return_delivered_order_items(shop: Shop, order_id: str, item_ids: list[str], payment_method_id: str) -> Json:
    order = shop.order(order_id)
    if order["status"] != "delivered":
        raise Refusal("Non-delivered order cannot be returned")
    to_gift_card = shop.payment_method(order, payment_method_id)["source"] == "gift_card"
    if not to_gift_card and payment_method_id != order["payment_history"][0]["payment_method_id"]:
        raise Refusal(
            "Payment method should be the original payment method",
            tau="payment method should be either the original payment method or a gift card",
        )
    _require_items(order, item_ids, "Some item not found", tau="some item not found")
    order.update(status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id)
    return order


def _require_items(order: Json, item_ids: list[str], missing: str, *, tau: str) -> None:
    held = [item["item_id"] for item in order["items"]]
    for item_id in item_ids:
        if item_ids.count(item_id) > held.count(item_id):
            raise Refusal(missing.format(item_id), tau=tau.format(item_id))


def _item(order: Json, item_id: str) -> Any:
    return next(item for item in order["items"] if item["item_id"] == item_id)


def _variant(shop: Shop, item: Json, variant_id: str) -> Json:
    unavailable = Refusal(f"New item {variant_id} not found or available")
    variants = shop.products[item["product_id"]]["variants"]
    variant = lookup(variants, variant_id, "Variant not found", tau=unavailable.tau)
    if not variant["available"]:
        raise unavailable
    return variant


def _price_difference(shop: Shop, order: Json, olds: list[str], news: list[str], *, may_repeat: bool) -> float:
    # Not `sum`: from Python 3.12 it rounds differently, and the last digit is part of the graded state.
    difference = 0
    for old, new in zip(olds, news, strict=True):
        if old == new and not may_repeat:
            raise Refusal("The new item id should be different from the old item id")
        item = _item(order, old)
        difference += _variant(shop, item, new)["price"] - item["price"]
    return difference


def _require_funds(method: Json, amount: float, purpose: str) -> None:
    if method["source"] == "gift_card" and method["balance"] < amount:
        raise Refusal(f"Insufficient gift card balance to pay for {purpose}")


def _credit(method: Json, amount: float) -> None:
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] + amount, 2)


def _log(order: Json, kind: str, amount: float, method_id: str) -> None:
    order["payment_history"].append({"transaction_type": kind, "amount": amount, "payment_method_id": method_id})


_ORDER_DEFAULTS = dict.fromkeys(
    (
        "cancel_reason",
        "exchange_items",
        "exchange_new_items",
        "exchange_payment_method_id",
        "exchange_price_difference",
        "return_items",
        "return_payment_method_id",
    )
)


def _load_tau2(read: Callable[[str], str]) -> Database:
    database: Database = from_json(read("db.json"))
    for order in database["orders"].values():
        order.update(_ORDER_DEFAULTS | order)
    return database


RETAIL = Domain(
    "retail", Shop, tools, _load_tau2, lambda key: Call(name="get_user_details", arguments={"user_id": key})
)
