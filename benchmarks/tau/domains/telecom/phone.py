"""The user's tools. Their words are part of the benchmark, since the simulated user reads them out."""

from benchmarks.tau.domains.rules import DomainTools, Json, Refusal
from benchmarks.tau.domains.telecom.records import ApnSettings
from benchmarks.tau.domains.telecom.world import Telecom

MODES = ("4g_5g_preferred", "4g_only", "3g_only", "2g_only")
SIGNALS = {"poor": "📶¹ Poor", "fair": "📶² Fair", "good": "📶³ Good", "excellent": "📶⁴ Excellent"}
SIM_REPORTS = {
    "active": "Your SIM card is active and working.",
    "missing": "No SIM card detected in the phone.",
    "locked_pin": "The SIM card is locked with a PIN code.",
    "locked_puk": "The SIM card is locked with a PUK code.",
}
SPEED_ADVICE = {
    "Very Poor": "Connection is very slow. Basic web browsing might be difficult.",
    "Poor": "Connection is slow. Web browsing may be sluggish, streaming difficult.",
    "Fair": "Connection is okay for web browsing and some standard definition streaming.",
    "Good": "Connection is good for most activities, including HD streaming.",
    "Excellent": "Connection is very fast.",
}

tools = DomainTools()


def _on(setting: bool) -> str:
    return "ON" if setting else "OFF"


def _yes(setting: bool) -> str:
    return "Yes" if setting else "No"


def _with_status(world: Telecom, message: str) -> str:
    return f"{message}\n{check_status_bar(world)}"


def _flip(world: Telecom, setting: str, label: str, *, searches: bool = False) -> str:
    world.device[setting] = not world.device[setting]
    if searches:
        world.search_network()
    return _with_status(world, f"{label} is now {_on(world.device[setting])}.")


def _granted(app: Json) -> list[str]:
    return [name for name, allowed in app["permissions"].items() if allowed]


# No task and no tool ever joins a Wi-Fi network, so the phone is never on one.


@tools.reads
def check_status_bar(world: Telecom) -> str:
    device = world.device
    if device["airplane_mode"]:
        icons = ["✈️ Airplane Mode"]
    elif device["network_technology_connected"] == "none":
        icons = ["📵 No Signal", "📵 Data Disabled"]
    else:
        data = ["📱 Data Enabled", *["🔽 Data Saver"] * device["data_saver_mode"]]
        icons = [SIGNALS[device["network_signal_strength"]], device["network_technology_connected"]]
        icons += data if device["data_enabled"] else ["📵 Data Disabled"]
    icons += [*["🔒 VPN Connected"] * device["vpn_connected"], f"🔋 {device['battery_level']}%"]
    return f"Status Bar: {' | '.join(icons)}"


@tools.reads
def check_network_status(world: Telecom) -> str:
    device = world.device
    report = {
        "Airplane Mode": _on(device["airplane_mode"]),
        "SIM Card Status": world.sim_status(),
        "Cellular Connection": device["network_connection_status"],
        "Cellular Signal": device["network_signal_strength"],
        "Cellular Network Type": device["network_technology_connected"],
        "Mobile Data Enabled": _yes(device["data_enabled"]),
        "Data Roaming Enabled": _yes(device["roaming_enabled"]),
        "Wi-Fi Radio": _on(device["wifi_enabled"]),
        "Wi-Fi Connected": "No",
    }
    return "\n".join(f"{name}: {value}" for name, value in report.items())


@tools.reads
def check_network_mode_preference(world: Telecom) -> str:
    return f"Network Mode Preference: {_mode(world)}"


def _mode(world: Telecom) -> str:
    if not isinstance(mode := world.device["network_mode_preference"], str):
        raise Refusal("The network mode is not valid")
    return mode


@tools.writes
def set_network_mode_preference(world: Telecom, mode: str) -> str:
    if mode in MODES or not isinstance(mode, str):  # Upstream's bug, kept: what is no text is stored, and means 4G.
        world.device["network_mode_preference"] = mode
        world.search_network()
        if mode is not None:
            return _with_status(world, f"Preferred Network Mode set to: {_mode(world)}")
    choices = ", ".join(MODES)
    return _with_status(
        world, f"Failed to set network mode: '{mode}' is not a valid option. Please use one of: {choices}"
    )


@tools.reads
def run_speed_test(world: Telecom) -> str:
    mbps, grade = world.speed()
    if grade not in SPEED_ADVICE:
        return f"Speed test failed: {grade}."
    return f"Speed Test Result: {mbps:.2f} Mbps ({grade}). {SPEED_ADVICE[grade]}"


@tools.writes
def toggle_airplane_mode(world: Telecom) -> str:
    if not world.device["airplane_mode"]:
        world.device.update(vpn_connected=False, vpn_details=None)
    return _flip(world, "airplane_mode", "Airplane Mode", searches=True)


@tools.reads
def check_sim_status(world: Telecom) -> str:
    return SIM_REPORTS[world.sim_status()]


@tools.writes
def reseat_sim_card(world: Telecom) -> str:
    world.device["sim_card_missing"] = False
    world.search_network()
    return _with_status(world, "SIM card re-seated successfully.")


@tools.writes
def toggle_data(world: Telecom) -> str:
    return _flip(world, "data_enabled", "Mobile Data", searches=True)


@tools.writes
def toggle_roaming(world: Telecom) -> str:
    return _flip(world, "roaming_enabled", "Data Roaming", searches=True)


@tools.reads
def check_data_restriction_status(world: Telecom) -> str:
    return f"Data Saver mode is {'ON (limits data usage)' if world.device['data_saver_mode'] else 'OFF'}."


@tools.writes
def toggle_data_saver_mode(world: Telecom) -> str:
    return _flip(world, "data_saver_mode", "Data Saver Mode")


@tools.reads
def check_apn_settings(world: Telecom) -> str:
    apn = world.device["active_apn_settings"]
    return (
        f"Current APN Name: {apn['apn_name']}\nMMSC URL (for picture messages): {apn['mmsc_url'] or 'Not Set'}\n"
        "(These are technical settings, usually best left unchanged.)"
    )


@tools.writes
def set_apn_settings(world: Telecom, apn_settings: Json) -> str:
    # Upstream's bug, kept: what is no object is stored too, and breaks every later search.
    apn = ApnSettings(**apn_settings).model_dump() if isinstance(apn_settings, dict) else apn_settings
    world.device["active_apn_settings"] = apn
    message = f"APN settings set to: {apn['apn_name']}"
    world.search_network()
    return _with_status(world, message)


@tools.writes
def reset_apn_settings(world: Telecom) -> str:
    world.device["active_apn_settings"]["reset_at_reboot"] = True
    world.search_network()
    return _with_status(world, "APN settings will reset at reboot.")


@tools.writes
def reboot_device(world: Telecom) -> str:
    resets = world.device["active_apn_settings"]["reset_at_reboot"]
    if resets:
        world.device["active_apn_settings"] = ApnSettings().model_dump()
    world.search_network()
    return _with_status(world, "Resetting APN settings...\n" * resets + "Restarting network services...")


@tools.reads
def check_wifi_status(world: Telecom) -> str:
    return "Wi-Fi is ON but not connected to any network." if world.device["wifi_enabled"] else "Wi-Fi is turned OFF."


@tools.writes
def toggle_wifi(world: Telecom) -> str:
    if world.device["airplane_mode"]:
        return _with_status(world, "Cannot change Wi-Fi settings while Airplane Mode is ON.")
    return _flip(world, "wifi_enabled", "Wi-Fi")


@tools.reads
def check_wifi_calling_status(world: Telecom) -> str:
    return f"Wi-Fi Calling is currently turned {_on(world.device['wifi_calling_enabled'])}."


@tools.writes
def toggle_wifi_calling(world: Telecom) -> str:
    return _flip(world, "wifi_calling_enabled", "Wi-Fi Calling")


@tools.reads
def check_vpn_status(world: Telecom) -> str:
    if not (details := world.device["vpn_details"]):
        return "VPN is turned OFF."
    level = details["server_performance"]
    return (
        f"VPN is ON and connected. Details: {{'server_address': '{details['server_address']}', "
        f"'protocol': '{details['protocol']}', 'server_performance': <PerformanceLevel.{level.upper()}: '{level}'>}}"
    )


@tools.writes
def connect_vpn(world: Telecom) -> str:
    if world.device["vpn_connected"]:
        return "VPN already connected."
    # A broken server stays broken for the episode. Upstream's stays so for every later episode too.
    performance = world.phone["vpn"]["performance"]
    details = {"server_address": "192.168.1.1", "protocol": "OpenVPN", "server_performance": performance}
    world.device.update(vpn_connected=True, vpn_details=details)
    return _with_status(world, "VPN connected successfully.")


@tools.writes
def disconnect_vpn(world: Telecom) -> str:
    connected = world.device["vpn_connected"]
    world.device.update(vpn_connected=False, vpn_details=None)
    return _with_status(
        world, "VPN disconnected successfully." if connected else "No active VPN connection to disconnect."
    )


@tools.reads
def check_installed_apps(world: Telecom) -> str:
    return f"The following apps are installed on the phone: {', '.join(world.device['app_statuses'])}"


@tools.reads
def check_app_status(world: Telecom, app_name: str) -> str:
    if not (app := world.device["app_statuses"].get(app_name)):
        return f"App '{app_name}' not found on this phone."
    return f"Status for App: {app_name}\n - Permissions Granted:" + "".join(f"\n   - {name}" for name in _granted(app))


@tools.reads
def check_app_permissions(world: Telecom, app_name: str) -> str:
    if not (app := world.device["app_statuses"].get(app_name)):
        return f"App '{app_name}' not found on this phone."
    return f"App '{app_name}' has permission for: {', '.join(_granted(app))}."


@tools.writes
def grant_app_permission(world: Telecom, app_name: str, permission: str) -> str:
    app, permission = world.device["app_statuses"].get(app_name), permission.lower()
    if not app:
        return _with_status(world, f"Error. App '{app_name}' not found. Cannot grant permission.")
    if permission not in app["permissions"]:
        known = f"available permissions: {list(app['permissions'])}"
        return _with_status(world, f"Error. Permission '{permission}' not tracked for app '{app_name}', {known}")
    app["permissions"][permission] = True
    return _with_status(world, f"Success. Permission '{permission}' granted to app '{app_name}'.")


@tools.reads
def can_send_mms(world: Telecom) -> str:
    return f"Your messaging app {'can' if world.can_send_mms() else 'cannot'} send MMS messages."


@tools.reads
def check_payment_request(world: Telecom) -> str:
    if not (request := world.surroundings["payment_request"]):
        return "No payment request has been made."
    return f"You have a payment request for bill {request['bill_id']} of {request['amount_due']} USD."


@tools.writes
def make_payment(world: Telecom) -> str:
    if not (request := world.surroundings["payment_request"]):
        return "You do not have a payment request."
    request["paid"] = True
    return f"Payment of {request['amount_due']} USD has been made for bill {request['bill_id']}."
