"""What a view's scores say is wrong with its data, and what it costs. Nothing is changed here."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from coupdate.audit.copies import near_copies
from coupdate.audit.facts import Facts, Finding, read_facts
from coupdate.audit.isolation import CHANCE_EER, isolated
from coupdate.audit.labels import misplaced, same_people
from coupdate.evaluation.rates import error_rates
from coupdate.scores.store import Pairs, Store


def audit(store: Store) -> dict[str, pd.DataFrame]:
    """The tables of findings and of the error rates without them; empty if nothing is found."""
    facts = read_facts(store)
    if not len(facts.genuine.score) or not len(facts.impostor.score):
        return {}
    if not (found := list(findings(facts, store.about.has_subjects))):
        return {}
    table = pd.DataFrame(found, columns=list(Finding._fields))
    rows = {kind: list({*chain(*each)}) for kind, each in table.groupby("finding")["rows"]}
    if len(rows) > 1:
        rows["all"] = list({*chain(*table["rows"])})
    (eer, zero_far), *without = _rates_without(store, facts, [[], *rows.values()])
    costs = {"finding": list(rows), "samples": list(map(len, rows.values()))}
    costs |= dict(zip(["eer_without", "zero_far_without"], np.transpose(without), strict=True))
    return {
        "audit": table.drop(columns="rows"),
        "audit_costs": pd.DataFrame(costs).assign(eer=eer, zero_far=zero_far),
    }


def findings(facts: Facts, has_subjects: bool = True) -> Iterator[Finding]:
    """Every fault that the scores suggest. A view near chance is not checked for wrong labels."""
    apart = [*isolated(facts, "session"), *isolated(facts, "group")]
    yield from apart
    if facts.rates.eer > CHANCE_EER and not apart:
        detail = f"EER is {facts.rates.eer:.0%}. Check the labels, the columns and the matcher."
        yield Finding("near_chance", "", "", detail)
    elif has_subjects:
        explained = {each.rows for each in apart}
        yield from (each for each in misplaced(facts) if each.rows not in explained)
        yield from same_people(facts)
        yield from near_copies(facts)


def _rates_without(store: Store, facts: Facts, dropped: list[list[int]]) -> list[list[float]]:
    """EER and zeroFAR without each set of samples. The top impostor score is found exactly."""
    masks = [~np.isin(np.arange(len(facts.samples)), rows) for rows in dropped]

    def scores(pairs: Pairs, kept: np.ndarray) -> np.ndarray:
        return pairs.score[kept[pairs.probe] & kept[pairs.reference]]

    tops = [scores(facts.impostor, kept).max(initial=-np.inf) for kept in masks]
    for block in store.blocks():
        high = block.where(block.score > min(tops))
        high = high.where(~store.is_genuine(high))
        tops = [scores(high, kept).max(initial=top) for kept, top in zip(masks, tops, strict=True)]
    found = []
    for kept, top in zip(masks, tops, strict=True):
        genuine, impostor = scores(facts.genuine, kept), scores(facts.impostor, kept)
        if len(genuine) and len(impostor):
            found.append([error_rates(genuine, impostor).eer, float(np.mean(genuine <= top))])
        else:
            found.append([np.nan, np.nan])
    return found
