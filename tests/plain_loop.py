"""Template update written as plainly as possible, for the simulator to be checked against."""

from itertools import combinations


def plain_run(population, subject, streams, run, policy, thresholds):
    """After each round, for each view: the gallery, FRR, FAR and ROC error area."""
    views = range(len(population.views))
    scores = [view.tolist() for view in population.scores]
    accept, update, anchor = thresholds[run].tolist()
    stream = streams.captures[run].T.tolist()
    own = [c for c, owner in enumerate(population.subject_of) if owner == subject]
    tested = [c for c, flag in zip(own, streams.tested[run], strict=True) if flag]
    impostors = [c for c in population.panel.tolist() if c not in own]
    enrolment = [[captures[view] for captures in stream[: streams.enrolled]] for view in views]
    galleries = [dict.fromkeys(templates, 0) for templates in enrolment]  # capture: times used

    def best(view, probe, templates):
        return max(scores[view][template][probe] for template in templates)

    def measure(view):
        probes = [probe for probe in tested if list(galleries[view]) != [probe]]
        genuine = [best(view, probe, galleries[view]) for probe in probes]
        impostor = [best(view, probe, galleries[view]) for probe in impostors]
        losses = sum((i > g) + (i == g) / 2 for g in genuine for i in impostor)
        return (
            list(galleries[view]),
            sum(score <= accept[view] for score in genuine) / len(genuine),
            sum(score > accept[view] for score in impostor) / len(impostor),
            losses / len(genuine) / len(impostor),
        )

    def attempt(slot, master):
        probes = stream[slot]
        top = [best(view, probes[view], galleries[view]) for view in views]
        margin = sum((top[view] - update[view]) / population.spread[view] for view in views)
        for view, gallery, probe in zip(views, galleries, probes, strict=True):
            if top[view] > accept[view]:
                gallery[max(gallery, key=lambda template: scores[view][template][probe])] += 1
            admitted = {
                "static": False,
                "supervised": probe in own,
                "self": top[view] > update[view],
                "co": view != master and top[master] > update[master],
                "fused": margin > 0,
            }[policy.admit]
            if policy.anchored and best(view, probe, enrolment[view]) <= anchor[view]:
                admitted = False
            if admitted and population.usable[view, probe] and probe not in gallery:
                gallery[probe] = 0
            if policy.cap and len(gallery) > policy.cap:
                kept = enrolment[view] if policy.anchored else []
                draw = float(streams.draws[run, view, slot])
                del gallery[victim(policy.keep, scores[view], gallery, kept, draw)]

    rounds = [[measure(view) for view in views]]
    for turn, start in enumerate(range(streams.enrolled, len(stream), streams.per_round)):
        for slot in range(start, start + streams.per_round):
            if stream[slot][0] >= 0:
                attempt(slot, turn % len(views))
        rounds.append([measure(view) for view in views])
    return rounds


def victim(rule, scores, gallery, kept, draw):
    candidates = [member for member in gallery if member not in kept]

    def mutual(pair):
        return scores[pair[0]][pair[1]] + scores[pair[1]][pair[0]]

    def affinity(member):
        return sum(mutual((member, other)) for other in gallery if other != member)

    if rule == "oldest" or len(candidates) == 1:
        return candidates[0]
    if rule == "least_used":
        return min(candidates[:-1], key=gallery.get)
    if rule == "random":
        return candidates[int(draw * len(candidates))]
    if rule == "mdist":
        return min(candidates, key=affinity)
    order = list(gallery)
    pairs = [pair for pair in combinations(order, 2) if pair[1] in candidates]
    closest = max(sorted(pairs, key=lambda pair: order.index(pair[1])), key=mutual)
    return min((member for member in closest if member in candidates), key=affinity)
