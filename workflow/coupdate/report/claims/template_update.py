"""The claims of Didaci, Marcialis and Roli. Figures are means over a system's views."""

import pandas as pd

from coupdate.evaluation.intervals import mean_interval
from coupdate.report.claims.verdicts import NO_ROOM, Claim, Finding, above_zero, lacks, outright
from coupdate.report.results import Results
from coupdate.seeds import generator
from coupdate.wording import percent, share

CITATION = (
    'Didaci, Marcialis and Roli, "Analysis of unsupervised template update in biometric'
    ' recognition systems", Pattern Recognition Letters 37, 2014'
)
PAPERS_WORST_FRR_ERROR, PAPERS_WORST_SIZE_ERROR = 0.0615, 2.38
RELIABLE_SAMPLES = 50
FEW_IMPOSTORS = 0.1
LEAST_FRR_GAP = 0.05
"""A gap in FRR that a designer would care about."""
WEAK_CORRELATION = 0.1
ALL_PAIRS = "scores between all samples"
BOTH_POLICIES = "self- and co-update on two views"
INTRUDERS = "impostors admitted under co-update"
THE_MODEL = "the co-update model, on views that are drawn independently"


def _over_subjects(
    results: Results, values: pd.Series, what: str, line: float = 0, has_room: bool = True
) -> Finding:
    """Whether the mean of one value a subject is above the line. `what` has a place for it."""
    if (values := values.dropna()).empty:
        return lacks(BOTH_POLICIES)
    low, high = mean_interval(values.to_numpy(), generator(results.config["seed"], "claims"))
    figure = f"{values.mean():.3g} ({low:.3g} to {high:.3g})"
    return above_zero(low - line, high - line, what.format(figure), has_room)


def _clusters(results: Results, system: str) -> Finding:
    if (rows := results.rows("clusters", system=system)).empty:
        return lacks(ALL_PAIRS)
    several = (rows["clusters"] > 1).mean()
    return outright(0 < several < 1, f"{percent(several)} of the graphs have several clusters")


def _first_template_gaps(results: Results, system: str, policy: str) -> pd.Series:
    """In points, for each subject."""
    if (rows := results.rows("first_template", system=system, policy=policy)).empty:
        return pd.Series()
    return 100 * (rows["worst_frr"] - rows["best_frr"]).groupby(rows["subject"]).mean()


def _first_template_matters(results: Results, system: str) -> Finding:
    if (gaps := _first_template_gaps(results, system, "self")).empty:
        return lacks(ALL_PAIRS)
    return _over_subjects(
        results, gaps, "the worst leaves FRR {} points higher", 100 * LEAST_FRR_GAP
    )


def _first_template_matters_less(results: Results, system: str) -> Finding:
    own, co = (_first_template_gaps(results, system, policy) for policy in ("self", "co"))
    what = "that gap is {} points narrower under co-update"
    return _over_subjects(results, own - co, what, has_room=own.mean() >= 100 * NO_ROOM)


def _curves(
    results: Results, system: str, policy: str, measure: str, fraction: float | None = None
) -> pd.DataFrame:
    """A row for each subject, and a column for each round."""
    where = {"policy": policy, "fraction": fraction or results.top_fraction}
    if (rows := results.rows("subject_curves", system=system, **where)).empty:
        return pd.DataFrame(columns=[0], dtype=float)
    return rows.pivot_table(measure, "subject", "submitted")


def _at_the_end(results: Results, system: str, policy: str, measure: str) -> pd.Series:
    return _curves(results, system, policy, measure).iloc[:, -1]


def _self_still_rejects(results: Results, system: str) -> bool:
    return bool(_at_the_end(results, system, "self", "frr").mean() >= NO_ROOM)


def _co_adds_more(results: Results, system: str) -> Finding:
    """A co-updated gallery is offered samples only every other round. Each test of its size is
    therefore against a self-updated one that has been offered as many."""
    return _at_equal_offers(results, system, 1, "it ends with {} more samples")


def _co_is_faster(results: Results, system: str) -> Finding:
    return _at_equal_offers(results, system, 0.25, "after a quarter of them it has {} more samples")


def _at_equal_offers(results: Results, system: str, progress: float, what: str) -> Finding:
    own, co = (_curves(results, system, policy, "gallery_size") for policy in ("self", "co"))
    if own.empty or co.shape[1] < 3:
        return lacks(BOTH_POLICIES)
    rounds = max(1, int(progress * (co.shape[1] - 1) / 2))
    excess = co.iloc[:, 2 * rounds] - own.iloc[:, rounds]
    has_room = _self_still_rejects(results, system)
    return _over_subjects(results, excess, f"at equal offers, {what}", has_room=has_room)


def _co_rejects_less(results: Results, system: str) -> Finding:
    own, co = (100 * _at_the_end(results, system, policy, "frr") for policy in ("self", "co"))
    what = "it ends {} points lower than self-update's"
    return _over_subjects(results, own - co, what, has_room=_self_still_rejects(results, system))


def _papers_model(results: Results, system: str, fraction: float) -> pd.DataFrame:
    rows = results.rows("model_error", system=system, model="paper", fraction=fraction)
    return rows if results.pairing(system) == "independent" else rows[:0]


def _model_fits(results: Results, system: str) -> Finding:
    if (rows := _papers_model(results, system, 1.0)).empty:
        return lacks(THE_MODEL)
    frr, size = rows["max_frr_error"].max(), rows["max_size_error"].max()
    return outright(
        frr <= PAPERS_WORST_FRR_ERROR and size <= PAPERS_WORST_SIZE_ERROR,
        f"off by up to {frr:.3f} in FRR and {size:.2f} samples (the paper: 0.062 and 2.38)",
    )


def _laxest(results: Results) -> float:
    return min(results.config["thresholds"]["fractions"])


def _at_the_laxest(results: Results, system: str, measure: str) -> pd.DataFrame:
    return _curves(results, system, "co", measure, _laxest(results))


def _intruders(results: Results, system: str) -> pd.Series:
    return _at_the_laxest(results, system, "impostors_admitted").iloc[:, -1]


def _more_data_fewer_impostors(results: Results, system: str) -> Finding:
    lax, strict = (
        _intruders(results, system),
        _at_the_end(results, system, "co", "impostors_admitted"),
    )
    if not (lax.any() or strict.any()) or _laxest(results) == results.top_fraction:
        return lacks(f"{INTRUDERS}, at several fractions")
    fractions = f"{share(results.top_fraction)} of the data than with {share(_laxest(results))}"
    return _over_subjects(results, lax - strict, f"{{}} fewer a gallery with {fractions}")


def _few_impostors(results: Results, system: str) -> Finding:
    if not (intruders := _intruders(results, system)).any():
        return lacks(INTRUDERS)
    admitted = _at_the_laxest(results, system, "admitted").iloc[:, -1]
    attempts = share(results.config["simulation"]["impostor_rate"])
    what = (
        f"{percent(intruders.sum() / admitted.sum())}, when {attempts} of attempts are impostors'"
    )
    return _over_subjects(results, FEW_IMPOSTORS * admitted - intruders, what)


def _roc_worsens(results: Results, system: str) -> Finding:
    if not _intruders(results, system).any():
        return lacks(INTRUDERS)
    area = 100 * _at_the_laxest(results, system, "roc_error_area")
    what = "the last error area less the first is {} points"
    return _over_subjects(results, area.iloc[:, -1] - area.iloc[:, 0], what)


def _reliable_at_first(results: Results, system: str) -> Finding:
    if (rows := _papers_model(results, system, _laxest(results))).empty:
        return lacks(THE_MODEL)
    if not _intruders(results, system).any():
        return lacks(INTRUDERS)
    if pd.notna(parts_at := rows["parts_at"].min()):
        return outright(parts_at >= RELIABLE_SAMPLES, f"they part after {parts_at:.0f} samples")
    submitted = _at_the_laxest(results, system, "frr").columns[-1]
    evidence = f"they have not parted after {submitted} samples"
    return outright(True, evidence) if submitted >= RELIABLE_SAMPLES else above_zero(0, 0, evidence)


def _impostors_stand_out(results: Results, system: str) -> Finding:
    if (rows := results.rows("review_quality", system=system, policy="co")).empty:
        return lacks(INTRUDERS)
    laxest = rows[rows["fraction"] == rows["fraction"].min()]
    recall, chance = laxest[["recall", "random_recall"]].mean()
    return outright(
        recall > max(0.5, chance),
        f"a short list finds {percent(recall)} of them; a random one, {percent(chance)}",
    )


def _independent(results: Results, system: str) -> Finding:
    rows = results.rows("independence", system=system)
    if results.systems[system]["chimeric"] or rows.empty:
        return lacks(f"two views of the same people, with {ALL_PAIRS}")
    correlation, p_value = rows[["correlation", "p_value"]].iloc[0]
    evidence = f"correlation {correlation:.2f}, p = {p_value:.3f}"
    if p_value >= 0.05 and abs(correlation) > WEAK_CORRELATION:
        return above_zero(0, 0, evidence)
    return outright(p_value >= 0.05, evidence)


CLAIMS = [
    Claim("Some subjects' samples form one cluster, and others' several", _clusters),
    Claim("The first template is crucial to self-update", _first_template_matters),
    Claim("It matters less to co-update", _first_template_matters_less),
    Claim("Offered as many samples, co-update ends with a larger gallery", _co_adds_more),
    Claim("Offered as many, it grows its gallery faster", _co_is_faster),
    Claim("Co-update ends with a lower FRR", _co_rejects_less),
    Claim("The model predicts co-update as closely as in the paper", _model_fits),
    Claim("More data behind the thresholds admits fewer impostors", _more_data_fewer_impostors),
    Claim("Impostors are under 10% of the samples admitted", _few_impostors),
    Claim("With poor thresholds, the final ROC is worse than the first", _roc_worsens),
    Claim("With poor thresholds, the model holds for 50 samples", _reliable_at_first),
    Claim("The graph shows most admitted impostors", _impostors_stand_out),
    Claim("The views are independent given the subject (assumed)", _independent),
]
