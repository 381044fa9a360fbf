from coupdate.config.simulation import Traffic
from coupdate.update.measures import gallery_counts, gallery_rates
from coupdate.update.recipe import Recipe
from coupdate.update.simulator import simulate
from coupdate.update.streams import draw_streams

from benchmarks.common import SPEED, against, seconds, show
from tests.plain_loop import plain_run
from tests.populations import make_population, thresholds_at


def row(subjects, samples, admit):
    """Both versions play the attempts and measure FRR, FAR and ROC error area after each round."""
    population, traffic, policy = (
        make_population(0, subjects, samples, noise=0.5),
        Traffic(),
        Recipe(admit),
    )
    streams = draw_streams(population, 0, traffic, 1)
    limits = thresholds_at(population, 0, (0.001, 0.001, 0), traffic.runs)

    def ours():
        history = simulate(population, streams, policy, limits)
        return gallery_counts(streams, history), gallery_rates(
            population, 0, streams, history, limits[:, 0]
        )

    attempts = traffic.rounds * traffic.per_round / 1e6
    plain = seconds(lambda: plain_run(population, 0, streams, 0, policy, limits), 1)
    name = f"`{admit}`, {subjects} x {samples} samples, an attempt"
    return against(
        name, "plain loop", seconds(ours) / traffic.runs / attempts, plain / attempts, "µs"
    )


def main():
    show(SPEED, [row(*size, admit) for size in ((10, 10), (50, 30)) for admit in ("self", "co")])
