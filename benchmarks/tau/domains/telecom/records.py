"""The telecom domain's records, as τ² holds them. A template gives the order of fields and their defaults."""

import re
from collections.abc import Callable
from typing import Literal

import tomli
from pydantic import BaseModel, ConfigDict

from benchmarks.tau.domains.rules import Database, Json

TODAY = "2025-02-25"


def _template(fields: str, **defaults: object) -> Json:
    return dict.fromkeys(fields.split()) | defaults


BILL = _template("bill_id customer_id period_start period_end issue_date total_due due_date line_items status")
_TEMPLATES = {
    "plans": _template("plan_id name data_limit_gb price_per_month data_refueling_price_per_gb"),
    "customers": _template(
        "customer_id full_name date_of_birth email phone_number address account_status payment_methods line_ids "
        "bill_ids created_at last_extension_date goodwill_credit_used_this_year"
    ),
    "lines": _template(
        "line_id phone_number status plan_id device_id data_used_gb data_refueling_gb roaming_enabled "
        "contract_end_date last_plan_change_date last_sim_replacement_date suspension_start_date"
    ),
    "bills": BILL,
    "devices": _template(
        "device_id device_type model imei is_esim_capable activated activation_date last_esim_transfer_date"
    ),
}


class ApnSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    apn_name: Literal["internet", "broken"] = "internet"
    reset_at_reboot: bool = False
    mms_apn: str | None = "mms"
    mmsc_url: str | None = "http://mms.carrier.com/mms/wapenc"
    mms_proxy: str | None = None
    mms_port: int | None = None


def load(read: Callable[[str], str]) -> Database:
    stored = tomli.loads(re.sub(r"(\d{4}-\d\d-\d\d)T(?=\d\d:)", r"\1 ", read("db.toml")))  # As Python prints a time.
    database = {
        table: {record[next(iter(template))]: template | record for record in stored[table]}
        for table, template in _TEMPLATES.items()
    }
    device = _template("wifi_ssid vpn_details") | tomli.loads(read("user_db.toml"))["device"]
    device["active_apn_settings"] = ApnSettings(**device["active_apn_settings"]).model_dump()
    surroundings = _template(
        "name phone_number payment_request",
        is_abroad=False,
        roaming_allowed=False,
        mobile_data_usage_exceeded=False,
        line_active=True,
    )
    return {**database, "phone": {"device": device, "surroundings": surroundings, "vpn": {"performance": "excellent"}}}
