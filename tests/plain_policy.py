"""A deployed policy written as plainly as possible, from what docs/methods.md says of each part."""

import numpy as np

from tests.plain_loop import victim

GOLDEN_RATIO = (1 + 5**0.5) / 2


def unit(vector):
    return vector / np.linalg.norm(vector)


class PlainGallery:
    def __init__(self, recipe, compare, is_cosine, samples):
        self.recipe, self.compare, self.settings = recipe, compare, recipe.settings
        self.on_sphere = unit if is_cosine else lambda vector: vector
        self.enrolment, self.count = list(samples), len(samples)
        self.members = [{"features": each, "uses": 0, "idle": None} for each in samples]
        if recipe.gallery in ("average", "spread"):
            self.deviation = np.full(len(samples[0]), 0.7)
            for index in range(1, len(samples)):
                self._widen(samples[index] - np.mean(samples[:index], axis=0), 1 / (index + 6))
            self.first = self.mean = self.on_sphere(np.mean(samples, axis=0))

    def _widen(self, gap, rate):
        self.deviation += rate * (np.minimum(abs(gap), 4 * self.deviation) - self.deviation)

    def scores(self, sample):
        return [self.compare(sample, member["features"]) for member in self.members]

    def score(self, sample):
        if self.recipe.gallery == "average":
            return self.compare(sample, self.mean)
        if self.recipe.gallery == "spread":
            spread = 0.85 * self.deviation + 0.15 * 0.7
            return -np.minimum(abs(sample - self.mean) / spread, 4).sum() - np.log(spread).sum()
        return np.mean(sorted(self.scores(sample))[-int(self.settings.get("top", 1)) :])

    def note_match(self, sample):
        best = self.members[np.argmax(self.scores(sample))]
        best["uses"] += 1
        for member in self.members:
            if member["idle"] is not None:
                member["idle"] = 0 if member is best else member["idle"] + 1
        for position, member in enumerate(self.members):
            if member["idle"] is not None and member["idle"] >= self.settings["expiry"]:
                del self.members[position]
                break

    def learn(self, sample, provisional, draw):
        if rate := self.settings.get("rate"):
            self._widen(sample - self.mean, max(rate / 2, 1 / (self.count + 6)))
            self.mean = self.on_sphere(self.mean + rate * (sample - self.mean))
            pull = self.settings.get("pull", 0)
            self.mean = self.on_sphere(self.mean + pull * (self.first - self.mean))
            self.count += 1
            return
        self.members.append({"features": sample, "uses": 0, "idle": 0 if provisional else None})
        if len(self.members) > (self.recipe.cap or np.inf):
            among = np.array([self.scores(member["features"]) for member in self.members]).T
            uses = {position: member["uses"] for position, member in enumerate(self.members)}
            kept = range(len(self.enrolment) * self.recipe.anchored)
            del self.members[victim(self.recipe.keep, among, uses, kept, draw)]


class PlainAccount:
    def __init__(self, policy, samples, subject):
        self.policy, self.subject, self.seen = policy, subject, len(samples)
        self.galleries = [
            self._gallery(view, [self._features(each)[view] for each in samples])
            for view in range(len(policy.views))
        ]
        starts = policy.cohort_starts
        self.cohorts = [
            {
                person: self._gallery(index, list(view.cohort[starts[k] : starts[k + 1]]))
                for k, person in enumerate(policy.cohort)
            }
            for index, view in enumerate(policy.views)
        ]

    def _gallery(self, index, samples):
        view = self.policy.views[index]
        metric = view.matcher.get("metric")
        if view.fitted and metric != "manhattan":
            metric = "euclidean"
        compare = {
            None: lambda a, b: float(view.instance.compare([a], [b])[0, 0]),
            "cosine": lambda a, b: a @ b,
            "euclidean": lambda a, b: -np.linalg.norm(a - b),
            "manhattan": lambda a, b: -abs(a - b).sum(),
            "chi_square": lambda a, b: -((a - b) ** 2 / (abs(a) + abs(b))).sum(),
        }[metric]
        return PlainGallery(self.policy.recipe, compare, metric == "cosine", samples)

    def _features(self, sample):
        found = []
        for view, each in zip(
            self.policy.views, sample if len(self.policy.views) == 2 else [sample], strict=True
        ):
            if view.size:
                each = (
                    unit(each.astype(float))
                    if view.matcher["metric"] == "cosine"
                    else each.astype(float)
                )
            if not isinstance(each, np.ndarray) or (view.size and np.isnan(each).any()):
                each = None
            elif view.fitted:
                knots, values, matrix = view.fitted.values()
                each = np.array(list(map(np.interp, each, knots, values))) @ matrix
            found.append(each)
        return found

    def _score(self, view, sample, visitor):
        if sample is None:
            return -np.inf
        policy, gallery = self.policy, self.galleries[view]
        others = [
            g for name, g in self.cohorts[view].items() if name not in (self.subject, visitor)
        ]
        offset = np.mean(sorted(each.score(sample) for each in others)[-5:]) if others else 0
        grown = 1 / policy.templates - 1 / len(gallery.members)
        return gallery.score(sample) - offset - policy.levels.growth[view] * grown

    def attempt(self, sample, quality, vouched, visitor):
        """Whether it is accepted, whether it is learnt, and its score."""
        recipe, levels, samples = self.policy.recipe, self.policy.levels, self._features(sample)
        scores = np.array([self._score(view, each, visitor) for view, each in enumerate(samples)])
        accept, update, anchor = np.array(levels.thresholds)
        margin, sure = (((scores - level) / levels.scale).sum() for level in (accept, update))
        master, learnt = (self.seen - self.policy.templates) % len(samples), False
        confirmed = bool(vouched and levels.near_margin < margin <= 0)
        for view, (gallery, each) in enumerate(zip(self.galleries, samples, strict=True)):
            if margin > 0 and "rate" not in recipe.settings:
                gallery.note_match(each)
            wanted = {
                "static": False,
                "self": scores[view] > update[view],
                "co": view != master and scores[master] > update[master],
                "fused": sure > 0,
                "confirmed": sure > 0 or confirmed,
            }[recipe.admit]
            if not (wanted and (margin > 0 or confirmed)):
                continue
            if (
                recipe.anchored
                and max(gallery.compare(each, t) for t in gallery.enrolment) <= anchor[view]
            ):
                continue
            if quality[view] >= np.broadcast_to(levels.least_quality, len(samples))[view]:
                gallery.learn(each, confirmed, float(np.float32(self.seen * GOLDEN_RATIO % 1)))
                learnt = True
        self.seen += 1
        return margin > 0, learnt, (scores / levels.scale).sum()
