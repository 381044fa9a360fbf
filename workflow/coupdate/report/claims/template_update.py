"""The claims of Didaci, Marcialis and Roli. Figures are means over a system's views."""

import pandas as pd

from coupdate.evaluation.intervals import mean_interval
from coupdate.report.blocks import points
from coupdate.report.claims.verdicts import Claim, Finding, lacks
from coupdate.report.results import Results
from coupdate.seeds import generator
from coupdate.wording import percent, share

PAPERS_WORST_FRR_ERROR, PAPERS_WORST_SIZE_ERROR = 0.0615, 2.38
RELIABLE_SAMPLES = 50
MATTERS = 0.05
"""A gap in FRR that a designer would care about."""
BOTH_POLICIES = "self- and co-update on two views"
INTRUDERS = "impostors admitted under co-update"


def _clusters(results: Results, system: str) -> Finding:
    if (rows := results.rows("clusters", system=system)).empty:
        return lacks("scores between all samples")
    several = (rows["clusters"] > 1).mean()
    return Finding(0 < several < 1, f"{percent(several)} of the graphs have several clusters")


def _first_template_gaps(results: Results, system: str, policy: str) -> pd.Series:
    rows = results.rows("first_template", system=system, policy=policy)
    return (
        (rows["worst_frr"] - rows["best_frr"]).groupby(rows["subject"]).mean()
        if len(rows)
        else pd.Series()
    )


def _first_template_matters(results: Results, system: str) -> Finding:
    if (gaps := _first_template_gaps(results, system, "self")).empty:
        return lacks("scores between all samples")
    return Finding(
        gaps.mean() > MATTERS, f"the worst leaves FRR {points(gaps.mean())} points above the best"
    )


def _paired(results: Results, excess: pd.Series, what: str, scale: float = 1) -> Finding:
    """Held when the excess is above zero beyond the doubt that subjects leave."""
    if excess.dropna().empty:
        return lacks(BOTH_POLICIES)
    low, high = mean_interval(excess.to_numpy(), generator(results.config["seed"], "claims"))
    return Finding(
        low > 0, f"{what}: {scale * excess.mean():+.2f} ({scale * low:+.2f} to {scale * high:+.2f})"
    )


def _first_template_matters_less(results: Results, system: str) -> Finding:
    own, co = (_first_template_gaps(results, system, policy) for policy in ("self", "co"))
    return _paired(results, own - co, "that gap under self less under co, in points", 100)


def _co_less_self(results: Results, system: str, measure: str, final: bool = True) -> pd.Series:
    def per_subject(policy: str) -> pd.Series:
        rows = results.rows(
            "subject_curves", system=system, policy=policy, fraction=results.top_fraction
        )
        if rows.empty:
            return pd.Series()
        last = rows["submitted"].max()
        return (
            rows[rows["submitted"] == last if final else rows["submitted"] <= last / 4]
            .groupby("subject")[measure]
            .mean()
        )

    return per_subject("co") - per_subject("self")


def _co_adds_more(results: Results, system: str) -> Finding:
    return _paired(
        results, _co_less_self(results, system, "gallery_size"), "final gallery, co less self"
    )


def _co_is_faster(results: Results, system: str) -> Finding:
    excess = _co_less_self(results, system, "gallery_size", final=False)
    return _paired(results, excess, "gallery in the first quarter, co less self")


def _co_rejects_less(results: Results, system: str) -> Finding:
    return _paired(
        results, -_co_less_self(results, system, "frr"), "final FRR, self less co, in points", 100
    )


def _model_fits(results: Results, system: str) -> Finding:
    if (rows := results.rows("model_error", system=system, model="paper", fraction=1.0)).empty:
        return lacks("the co-update model at fraction 100%")
    frr, size = rows["max_frr_error"].max(), rows["max_size_error"].max()
    held = frr <= PAPERS_WORST_FRR_ERROR and size <= PAPERS_WORST_SIZE_ERROR
    return Finding(
        held, f"off by up to {frr:.3f} in FRR and {size:.2f} samples (the paper: 0.062 and 2.38)"
    )


def _at_the_laxest(results: Results, system: str) -> pd.DataFrame | None:
    """Co-update's curves at the smallest fraction, if any impostor got in."""
    fraction = min(results.config["thresholds"]["fractions"])
    rows = results.rows("update_curves", system=system, policy="co", fraction=fraction)
    return (
        rows.groupby("submitted").mean(numeric_only=True)
        if len(rows) and rows["impostors_admitted"].any()
        else None
    )


def _more_data_fewer_impostors(results: Results, system: str) -> Finding:
    if (
        _at_the_laxest(results, system) is None
        or len(results.config["thresholds"]["fractions"]) < 2
    ):
        return lacks(f"{INTRUDERS}, at several fractions")
    rows = results.rows("update_curves", system=system, policy="co")
    admitted = (
        rows[rows["submitted"] == rows["submitted"].max()]
        .groupby("fraction")["impostors_admitted"]
        .mean()
    )
    return Finding(
        admitted.is_monotonic_decreasing,
        ", ".join(f"{n:.2g} at {share(f)}" for f, n in admitted.items()),
    )


def _few_impostors(results: Results, system: str) -> Finding:
    if (curves := _at_the_laxest(results, system)) is None:
        return lacks(INTRUDERS)
    found = curves["impostor_share"].iloc[-1]
    return Finding(
        found < 0.1,
        f"{percent(found)}, when {share(results.config['simulation']['impostor_rate'])} of attempts"
        " are impostors'",
    )


def _roc_worsens(results: Results, system: str) -> Finding:
    if (curves := _at_the_laxest(results, system)) is None:
        return lacks(INTRUDERS)
    area = curves["roc_error_area"]
    return Finding(
        area.iloc[-1] > area.iloc[0],
        f"error area {percent(area.iloc[0])} at first, {percent(area.min())} at best,"
        f" {percent(area.iloc[-1])} at last",
    )


def _reliable_at_first(results: Results, system: str) -> Finding:
    fraction, curves = (
        min(results.config["thresholds"]["fractions"]),
        _at_the_laxest(results, system),
    )
    if (
        curves is None
        or (
            rows := results.rows("model_error", system=system, model="paper", fraction=fraction)
        ).empty
    ):
        return lacks(f"the co-update model, and {INTRUDERS}")
    parts_at = rows["parts_at"].min()
    return Finding(
        not parts_at < RELIABLE_SAMPLES,
        "they never part" if pd.isna(parts_at) else f"they part after {parts_at:.0f} samples",
    )


def _impostors_stand_out(results: Results, system: str) -> Finding:
    if (rows := results.rows("review_quality", system=system, policy="co")).empty:
        return lacks(INTRUDERS)
    recall, chance = (
        rows[["recall", "random_recall"]].iloc[: len(results.systems[system]["views"])].mean()
    )
    return Finding(
        recall > max(0.5, chance),
        f"a short list finds {percent(recall)} of them; a random one, {percent(chance)}",
    )


def _independent(results: Results, system: str) -> Finding:
    if (
        results.systems[system]["chimeric"]
        or (rows := results.rows("independence", system=system)).empty
    ):
        return lacks("two views of the same people, with scores between all samples")
    correlation, p_value = rows[["correlation", "p_value"]].iloc[0]
    return Finding(p_value >= 0.05, f"correlation {correlation:.2f}, p = {p_value:.3f}")


CLAIMS = [
    Claim("Some subjects' samples form one cluster, and others' several", _clusters),
    Claim("The first template is crucial to self-update", _first_template_matters),
    Claim("It matters less to co-update", _first_template_matters_less),
    Claim("Co-update ends with a larger gallery than self-update", _co_adds_more),
    Claim("Co-update grows its gallery faster", _co_is_faster),
    Claim("Co-update ends with a lower FRR", _co_rejects_less),
    Claim("The model predicts co-update as closely as in the paper", _model_fits),
    Claim("More data behind the thresholds admits fewer impostors", _more_data_fewer_impostors),
    Claim("Impostors are under 10% of the samples admitted", _few_impostors),
    Claim("With poor thresholds, the final ROC is worse than the first", _roc_worsens),
    Claim("With poor thresholds, the model holds for 50 samples", _reliable_at_first),
    Claim("The graph shows most admitted impostors", _impostors_stand_out),
    Claim("The views are independent given the subject (assumed)", _independent),
]
