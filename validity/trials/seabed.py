"""Whether seabed maps are accurate, and whether their stated scores and uncertainty are true."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ... import api
from ...algorithms.sediment.schemes import EUNIS
from ...algorithms.sediment.trained import Method, SeabedModel, Settings
from ..seabeds import Samples, Seabed, explained, held_out, read_survey, rmse
from ..trial import Finding, Setup

# Variance explained in percent, on random folds and on blocks, by an ensemble that uses position.
_TO_REACH = {"petrel": (28, -2), "fundy": (51, 40), "wadden": (40, 29)}
_PUBLISHED_PETREL_GRAVEL = 39.9
_QUICK = Settings(trees=50)


def real_surveys(setup: Setup) -> Iterator[Finding]:
    for name in setup.size(["petrel"], list(_TO_REACH)):
        samples, folds = read_survey(setup.data(f"folds/{name}.csv"))
        settings = Settings(setup.size(20, 1000), setup.seed)
        for kind, least in zip(
            setup.size(["random"], ["random", "block"]), _TO_REACH[name], strict=False
        ):
            predicted = held_out(samples, folds[kind], settings)
            claim = f"Variance explained (%): {name.title()}, {kind} folds"
            slack = setup.size(4, 0)  # The small trial has few trees.
            yield Finding(claim, explained(samples.percent, predicted), least - slack, style=".1f")
            if (name, kind) == ("petrel", "random"):
                gravel = explained(samples.percent[2:], predicted[2:])
                published = _PUBLISHED_PETREL_GRAVEL - slack
                yield Finding(f"{claim}, gravel alone", gravel, published, style=".2f")


def spread_samples(setup: Setup) -> Iterator[Finding]:
    found = []
    for repeat in range(setup.size(1, 20)):
        random = setup.random("spread", repeat)
        seabed = Seabed.simulated(random)
        samples, fresh = seabed.spread(random, 300), seabed.spread(random, 2000)
        model = samples.assessed_model(_QUICK, fresh.plane_km)
        plain, _ = samples.training(Settings(_QUICK.trees, method=Method.FOREST)).fit()
        error, plain_error = (
            rmse(fresh.percent, fresh.predicted_by(m).values()) for m in (model, plain)
        )
        found.append(
            (_stated_rmse(model) / error, error / plain_error, *_calibration(model, fresh))
        )
    ratio, gain, coverage, excess = np.mean(found, axis=0)
    yield Finding("Stated RMSE over the map's true one: spread samples", ratio, 0.9, 1.2)
    yield Finding("True RMSE over a plain forest's: spread samples", gain, most=1)
    yield from _calibration_findings("spread", coverage, excess, setup.size(0.06, 0.03))


def clustered_samples(setup: Setup) -> Iterator[Finding]:
    for clusters in setup.size([4], [4, 12]):
        found = []
        for repeat in range(setup.size(1, 100 // clusters)):
            random = setup.random("clustered", clusters, repeat)
            seabed, each = Seabed.simulated(random), 240 // clusters
            samples, fresh = seabed.clustered(random, clusters, each), seabed.spread(random, 2000)
            settings = Settings(setup.size(10, 30))
            model = samples.assessed_model(settings, fresh.plane_km)
            left_out = held_out(samples, np.arange(clusters).repeat(each), settings, fresh.plane_km)
            truths = (
                rmse(samples.percent, left_out),
                rmse(fresh.percent, fresh.predicted_by(model).values()),
            )
            found.append((*(_stated_rmse(model) / np.array(truths)), *_calibration(model, fresh)))
        to_left_out, to_map, coverage, excess = np.mean(found, axis=0)
        case, limits = f"{clusters} clusters", setup.size((0.7, 1.5), (0.9, 1.2))
        yield Finding(
            f"Stated RMSE over that with whole clusters left out: {case}", to_left_out, *limits
        )
        if setup.is_full:
            yield Finding(f"Stated RMSE over the map's true one: {case}", to_map, *limits)
            yield from _calibration_findings(case, coverage, excess, 0.03)


def featureless_seabed(setup: Setup) -> Iterator[Finding]:
    for name, signal, least, most in (("pure noise", 0, 0, 0.05), ("a real pattern", 1, 0.9, 1)):
        claims = []
        for repeat in range(setup.size(1, 10 if signal else 40)):
            random = setup.random("featureless", signal, repeat)
            seabed = Seabed.simulated(random, signal)
            is_clustered = repeat % 2 and not signal
            samples = (
                seabed.clustered(random, 5, 40) if is_clustered else seabed.spread(random, 200)
            )
            model = samples.assessed_model(Settings(20), seabed.spread(random, 500).plane_km)
            claims.append(bool(model.assessment and model.assessment.beats_the_mean(model.target)))
        claim = f"Maps that are said to beat the mean: 200 samples of {name}"
        yield Finding(claim, float(np.mean(claims)), least, most, ".0%")


def real_properties(setup: Setup) -> Iterator[Finding]:
    """The coverage and the confidence are those of folds that had no part in the calibration.

    They are means over ten seeds, since with so few clusters they depend much on the folds.
    """
    cases = [
        ("samples/hard.csv", "hardness", slice(4, -1)),
        ("samples/sponge.csv", "sponge", slice(3, None)),
    ]
    for path, target, predictors in setup.size(cases[:1], cases):
        table = pd.read_csv(setup.data(path))
        fields = list(table.columns[predictors])
        trees = setup.size(20, 1000)
        metrics = pd.concat(
            api.property_train(
                table,
                target=target,
                predictor_fields=fields,
                trees=trees,
                seed=10 * setup.seed + step,
            ).metrics
            for step in range(setup.size(1, 10))
        )
        scores = metrics.query("validation == 'spatial'").groupby("metric").value.mean()
        if "coverage" in scores:
            yield Finding(
                f"Coverage of 95% intervals: {target}", scores.coverage, 0.92, 0.98, ".1%"
            )
        else:
            claim = f"Accuracy, less that of always guessing the commonest class: {target}"
            yield Finding(claim, scores.accuracy - scores.baseline_accuracy, 0.01, style="+.1%")


def _calibration(model: SeabedModel, fresh: Samples) -> tuple[float, float]:
    """The coverage of the fractions' intervals, and the EUNIS confidence less the accuracy."""
    estimates = fresh.predicted_by(model)
    lower, upper = estimates.bounds[model.target.scored].swapaxes(0, 1)
    is_right = estimates.classes(EUNIS) == EUNIS.classify(*fresh.percent)
    is_covered = (lower <= fresh.percent) & (fresh.percent <= upper)
    return is_covered.mean(), estimates.confidence(EUNIS).mean() - is_right.mean()


def _calibration_findings(
    case: str, coverage: float, excess: float, slack: float
) -> Iterator[Finding]:
    claim = f"Coverage of 95% intervals, at new samples all over the map: {case}"
    yield Finding(claim, coverage, 0.95 - slack, 0.95 + slack, ".1%")
    yield Finding(
        f"Confidence in the class less its accuracy, there: {case}", excess, -slack, slack, "+.1%"
    )


def _stated_rmse(model: SeabedModel) -> float:
    return model.assessment.stated(model.target.name)["rmse"] if model.assessment else np.nan


TRIALS = [real_surveys, spread_samples, clustered_samples, featureless_seabed, real_properties]
