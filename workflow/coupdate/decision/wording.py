"""A verdict in words."""

from typing import Any

from coupdate.wording import percent, share

ANSWERS = {
    "enable": "turn on {}.",
    "do_not_enable": "do not turn updating on.",
    "not_enough_data": "not enough data to decide.",
}
NAMES = {
    "self": "self-update",
    "co": "co-update",
    "fused": "fused update",
    "confirmed": "updating with a second factor",
}


def without_verdict(reason: str) -> dict[str, Any]:
    """The entry of a system whose data cannot even give thresholds."""
    entry = {"verdict": "not_enough_data", "reason": reason, "policy": "static", "thresholds": {}}
    return entry | dict.fromkeys(["gallery_cap", "frr_change", "frr_change_interval"])


def headline(entry: dict[str, Any]) -> str:
    answer = ANSWERS[entry["verdict"]].format(NAMES.get(entry["policy"], entry["policy"]))
    return f"{entry['system']}: {answer}"


def sentence(entry: dict[str, Any]) -> str:
    if entry["verdict"] != "enable":
        return f"{headline(entry)} {entry['reason']}"
    return (
        f"{headline(entry)} At FAR {share(entry['far'])}, FRR falls from"
        f" {percent(entry['static_frr'])} to {percent(entry['frr'])}."
        + f" {entry['reason']}"
        * bool(entry["simpler"] or entry["worse_groups"])
    )
