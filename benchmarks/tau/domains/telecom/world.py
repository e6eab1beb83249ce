"""The carrier's records and the customer's phone, and how each follows the other."""

from typing import Any

from benchmarks.tau.domains.rules import DomainWorld, Json, Refusal, lookup
from benchmarks.tau.domains.telecom.records import TODAY
from green_agent import Table

# The settings of a phone with no fault, and the readings that merely follow from settings.
HEALTHY = {
    "airplane_mode": False,
    "sim_card_missing": False,
    "apn_name": "internet",
    "reset_at_reboot": False,
}
READINGS = ("network_connection_status", "network_technology_connected", "network_signal_strength")
RECEPTION = {"3g_only": ("3G", "fair"), "2g_only": ("2G", "poor"), "4g_5g_preferred": ("5G", "excellent")}
MEAN_MBPS = {"2G": 0.25, "3G": 3.0, "4G": 55.0, "5G": 275.0, "none": 0.0}
SIGNAL_SHARE = {"poor": 0.2, "fair": 0.5, "good": 0.8, "excellent": 1.0}
SPEED_GRADES = ((100, "Excellent"), (25, "Good"), (5, "Fair"), (1, "Poor"), (0, "Very Poor"))


class Telecom(DomainWorld):
    plans: Table[Json]
    customers: Table[Json]
    lines: Table[Json]
    bills: Table[Json]
    devices: Table[Json]
    phone: Table[Json]

    @property
    def device(self) -> Json:
        return self.phone["device"]

    @property
    def surroundings(self) -> Json:
        return self.phone["surroundings"]

    def record(self, kind: str, key: str) -> Json:
        missing = f"{kind} with ID {key} not found"
        if not isinstance(key, str):
            raise Refusal(missing)
        return lookup(self.tables[f"{kind.lower()}s"], key, missing)

    def customer_with_number(self, number: str) -> Json:
        for key, customer in self.customers.scan():
            if number in (
                customer["phone_number"],
                *(self.lines.peek(n)["phone_number"] for n in customer["line_ids"]),
            ):
                return self.customers[key]
        raise Refusal(f"Customer with phone number {number} not found")

    def line_of(self, customer_id: str, line_id: str) -> Json:
        if line_id not in self.record("Customer", customer_id)["line_ids"]:
            raise Refusal(f"Line {line_id} not found for customer {customer_id}")
        return self.lines[line_id]

    def own_line(self) -> Json:
        return next(line for _, line in self.lines.scan() if line["phone_number"] == self.surroundings["phone_number"])

    def bill_in_state(self, customer: Json, status: str) -> Json | None:
        return next((self.bills[key] for key in customer["bill_ids"] if self.bills.peek(key)["status"] == status), None)

    def settle(self) -> None:
        around = self.surroundings
        if not around["phone_number"]:
            return
        line = self.own_line()
        allowance = self.plans.peek(line["plan_id"])["data_limit_gb"] + line["data_refueling_gb"]
        around["line_active"] = line["status"] == "Active"
        around["roaming_allowed"] = line["roaming_enabled"]
        around["mobile_data_usage_exceeded"] = line["data_used_gb"] >= allowance
        if around["payment_request"] and around["payment_request"]["paid"]:
            self.bills[around["payment_request"]["bill_id"]]["status"] = "Paid"
            around["payment_request"] = None
        bill = self.bill_in_state(self.customer_with_number(around["phone_number"]), "Awaiting Payment")
        if bill and not around["payment_request"]:
            around["payment_request"] = {"bill_id": bill["bill_id"], "amount_due": bill["total_due"], "paid": False}

    def sim_status(self) -> Any:
        return "missing" if self.device["sim_card_missing"] else self.device["sim_card_status"]

    def search_network(self) -> None:
        """The phone notices a change only when something makes it search."""
        device, offline = self.device, dict(zip(READINGS, ("no_service", "none", "none"), strict=True))
        found = RECEPTION.get(str(device["network_mode_preference"]), ("4G", "good"))
        usable = self.sim_status() == "active" and not device["airplane_mode"]
        device.update(zip(READINGS, ("connected", *found), strict=True) if usable else offline)
        if device["active_apn_settings"]["apn_name"] == "broken" or not self.surroundings["line_active"]:
            device.update(offline)

    def data_works(self) -> bool:
        device, around = self.device, self.surroundings
        may_roam = device["roaming_enabled"] and around["roaming_allowed"]
        return bool(
            not device["airplane_mode"]
            and device["network_connection_status"] != "no_service"
            and device["data_enabled"]
            and (may_roam or not around["is_abroad"])
            and not around["mobile_data_usage_exceeded"]
        )

    def speed(self) -> tuple[float, str]:
        if not self.data_works():
            return 0.0, "No Connection"
        device = self.device
        drag = 0.1 if (device["vpn_details"] or {}).get("server_performance") == "poor" else 1.0
        drag *= 0.2 if device["data_saver_mode"] else 1.0
        best = MEAN_MBPS[device["network_technology_connected"]] * SIGNAL_SHARE[device["network_signal_strength"]]
        mbps = round(best * drag, 2)
        return mbps, next(grade for least, grade in SPEED_GRADES if mbps >= least)

    def can_send_mms(self) -> bool:
        device = self.device
        permissions = device["app_statuses"]["messaging"]["permissions"]
        return bool(
            self.data_works()
            and device["network_technology_connected"] != "2G"
            and not (device["wifi_calling_enabled"] and device["wifi_calling_mms_over_wifi"])
            and device["active_apn_settings"]["mmsc_url"] is not None
            and permissions["storage"]
            and permissions["sms"]
        )

    def customers_in(self, words: set[str]) -> list[str]:
        customer = self.customer_with_number(self.surroundings["phone_number"])
        return [customer["customer_id"], self.own_line()["line_id"]]

    def tolerates(self, path: tuple[str, ...], value: Any) -> bool:
        """A key may hand over at once, where the policy also lets the agent first mend what it can."""
        table, key, name = path[0], path[1], path[-1]
        if table == "phone":
            return key == "surroundings" or name in READINGS or (name, value) in HEALTHY.items()
        own_bills = self.customer_with_number(self.surroundings["phone_number"])["bill_ids"]
        if table == "bills" and key in own_bills and not self.bills.is_new(key):
            return name == "line_items" or (name == "status" and self.bills.original(key)["status"] == "Overdue")
        line = self.own_line()
        if (table, key) != ("lines", line["line_id"]):
            return False
        debts = [b for b in own_bills if self.bills.peek(b)["status"] in ("Overdue", "Awaiting Payment")]
        may_resume = line["status"] == "Active" and not debts and line["contract_end_date"] >= TODAY
        return name in ("status", "suspension_start_date") and may_resume
