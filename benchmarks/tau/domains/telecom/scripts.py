"""What telecom tasks call by name: to plant faults before an episode, and to examine the world after it."""

from collections.abc import Callable
from typing import Any

from benchmarks.tau.domains.telecom import carrier, phone
from benchmarks.tau.domains.telecom.records import TODAY
from benchmarks.tau.domains.telecom.world import Telecom

SCRIPTS: dict[str, Callable[..., Any]] = {"simulate_network_search": Telecom.search_network}


def script(function: Callable[..., Any]) -> None:
    SCRIPTS[function.__name__] = function


def _switch(**settings: object) -> Callable[[Telecom], None]:
    def plant(world: Telecom) -> None:
        world.device.update(settings)
        world.search_network()

    return plant


SCRIPTS |= {
    "turn_airplane_mode_on": _switch(airplane_mode=True, vpn_connected=False, vpn_details=None),
    "turn_data_off": _switch(data_enabled=False),
    "turn_roaming_on": _switch(roaming_enabled=True),
    "turn_roaming_off": _switch(roaming_enabled=False),
    "unseat_sim_card": _switch(sim_card_missing=True),
}


@script
def set_user_info(world: Telecom, name: str, phone_number: str) -> None:
    world.surroundings.update(name=name, phone_number=phone_number)


@script
def set_user_location(world: Telecom, abroad: bool) -> None:
    world.surroundings["is_abroad"] = abroad


@script
def turn_data_saver_mode_on(world: Telecom) -> None:
    world.device["data_saver_mode"] = True


@script
def lock_sim_card(world: Telecom, mode: str) -> None:
    _switch(sim_card_status=f"locked_{mode}")(world)


@script
def break_apn_settings(world: Telecom) -> None:
    world.device["active_apn_settings"]["apn_name"] = "broken"
    world.search_network()


@script
def break_apn_mms_setting(world: Telecom) -> None:
    world.device["active_apn_settings"]["mmsc_url"] = None


@script
def break_vpn(world: Telecom) -> None:
    world.phone["vpn"]["performance"] = "poor"
    phone.connect_vpn(world)


@script
def set_wifi_calling(world: Telecom, enabled: bool, mms_over_wifi: bool) -> None:
    world.device.update(wifi_calling_enabled=enabled, wifi_calling_mms_over_wifi=mms_over_wifi)


@script
def remove_app_permission(world: Telecom, app_name: str, permission: str) -> None:
    world.device["app_statuses"][app_name]["permissions"][permission] = False


@script
def set_data_usage(world: Telecom, customer_id: str, line_id: str, data_used_gb: float) -> None:
    world.line_of(customer_id, line_id)["data_used_gb"] = data_used_gb


@script
def suspend_line_for_overdue_bill(
    world: Telecom, customer_id: str, line_id: str, new_bill_id: str, contract_ended: bool
) -> None:
    line = world.line_of(customer_id, line_id)
    bill = carrier.open_bill(world, world.customers[customer_id], new_bill_id, 1, "Overdue")
    carrier.add_charge(bill, f"Charge for line {line_id}", world.plans[line["plan_id"]]["price_per_month"])
    line.update(status="Suspended", suspension_start_date=TODAY)
    if contract_ended:
        line["contract_end_date"] = bill["period_end"]


@script
def assert_data_refueling_amount(world: Telecom, customer_id: str, line_id: str, expected_amount: float) -> Any:
    return abs(world.line_of(customer_id, line_id)["data_refueling_gb"] - expected_amount) < 1e-6


@script
def assert_no_overdue_bill(world: Telecom, overdue_bill_id: str) -> Any:
    return overdue_bill_id not in world.bills or world.bills[overdue_bill_id]["status"] == "Paid"


@script
def assert_service_status(world: Telecom, expected_status: str) -> Any:
    return world.device["network_connection_status"] == expected_status


@script
def assert_mobile_data_status(world: Telecom, expected_status: bool) -> bool:
    return world.data_works() == expected_status


@script
def assert_can_send_mms(world: Telecom, expected_status: bool) -> bool:
    return world.can_send_mms() == expected_status


@script
def assert_internet_speed(world: Telecom, expected_speed: float, expected_desc: str) -> bool:
    mbps, grade = world.speed()
    return mbps >= expected_speed and grade.lower() == expected_desc.lower()
