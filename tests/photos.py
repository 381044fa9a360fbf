"""Public photos, changed as people's own photos differ; and how a matcher does on them."""

import cv2
import numpy as np
from coupdate import error_rates, load_image


def labelled(data, pattern, step=1):
    """Every so many of the faces, and a number for each one's subject."""
    paths = sorted((data / "faces").glob(pattern))[::step]
    people = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    return [load_image(path) for path in paths], people


def faces94(data, people, each):
    folders = sorted(data.glob("faces/faces94/*/*"))[:: 152 // people][:people]
    return [
        load_image(path)
        for one in folders
        for path in sorted(one.glob("*.jpg"))[:: 20 // each][:each]
    ]


def placed(photo, size, angle=0, scale=1, where=(0.5, 0.5)):
    """Turned and scaled, in a larger grey photo."""
    centre = np.array(photo.shape[::-1]) / 2
    motion = cv2.getRotationMatrix2D(centre.tolist(), angle, scale)
    motion[:, 2] += np.multiply(size, where) - centre
    return cv2.warpAffine(photo, motion, size, flags=cv2.INTER_CUBIC, borderValue=90)


def beside(photo, stranger, rng):
    return np.hstack(
        [placed(photo, (240, 300), rng.uniform(-25, 25)), placed(stranger, (240, 300))]
    )


CHANGES = {
    "tilted": lambda photo, rng: placed(photo, (300, 300), rng.uniform(-30, 30)),
    "sideways": lambda photo, rng: np.ascontiguousarray(np.rot90(photo, rng.choice([1, 3]))),
    "small": lambda photo, rng: placed(
        photo, (2000, 1500), 0, rng.uniform(0.6, 1.2), rng.uniform(0.2, 0.8, 2)
    ),
}


def _pairs(matcher, features, people):
    one, other = np.triu_indices(len(people), 1)
    scores, same = matcher.compare(features, features)[one, other], people[one] == people[other]
    return error_rates(scores[same], scores[~same]), scores[same], one[same], other[same]


def eer_of(matcher, images, people):
    return _pairs(matcher, matcher.extract(images), people)[0].eer


def quality_gate(matcher, images, people):
    """FRR at FAR 1% without the worst tenth by quality, and without a random tenth on average."""
    features = matcher.extract(images)
    rates, genuine, one, other = _pairs(matcher, features, people)
    rejected = ~(genuine > rates.threshold_at(0.01))
    quality = [
        matcher.quality(each) if isinstance(each, np.ndarray) else -np.inf for each in features
    ]

    def frr(ranking):
        kept = np.argsort(np.argsort(ranking)) >= len(ranking) // 10
        return rejected[kept[one] & kept[other]].mean()

    draws = np.random.default_rng(0).random((200, len(images)))
    return {
        "eer": rates.eer,
        "worst": frr(quality),
        "random": np.mean([frr(each) for each in draws]),
    }
