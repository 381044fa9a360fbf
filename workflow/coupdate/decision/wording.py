"""A verdict in words."""

from typing import Any

from coupdate.wording import percent, share

VerdictEntry = dict[str, Any]
"""One system's entry of decision.json: its verdict, its policy and the figures behind them."""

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


def without_verdict(reason: str) -> VerdictEntry:
    """The entry of a system whose data cannot even give thresholds."""
    entry = {"verdict": "not_enough_data", "reason": reason, "policy": "static", "thresholds": {}}
    return entry | dict.fromkeys(["gallery_cap", "frr_change", "frr_change_interval"])


def headline(entry: VerdictEntry) -> str:
    """The system's name and what to do, as in "face: turn on self-update"."""
    answer = ANSWERS[entry["verdict"]].format(NAMES.get(entry["policy"], entry["policy"]))
    return f"{entry['system']}: {answer}"


def sentence(entry: VerdictEntry) -> str:
    """The headline, followed by the fall in FRR if updating is enabled, or else by the reason."""
    if entry["verdict"] != "enable":
        return f"{headline(entry)} {entry['reason']}"
    gain = (
        f"{headline(entry)} At FAR {share(entry['far'])}, FRR falls from"
        f" {percent(entry['static_frr'])} to {percent(entry['frr'])}."
    )
    return f"{gain} {entry['reason']}" if entry["simpler"] or entry["worse_groups"] else gain
