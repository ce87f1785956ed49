"""The names and sentences that the reports on seabed models share."""

from ..algorithms.sediment.overview import MapOverview
from ..algorithms.sediment.targets import ClassTarget, Fractions, Target
from ..algorithms.sediment.trained import Assessment, SeabedModel
from ..algorithms.translation import tr

# A map whose cells lie this many times as far from the samples was not tested by the validation.
_UNTESTED_DISTANCE_RATIO = 2


def part_titles() -> dict[str, str]:
    return {"mud": tr("Mud"), "sand": tr("Sand"), "gravel": tr("Gravel")}


def forest_titles(target: Target) -> dict[str, str]:
    """For the fractions, such as log(mud/gravel), by the name in tables and bands."""
    if not isinstance(target, Fractions):
        return {name: name for name in target.forest_names}
    parts, ratios = {part: title.lower() for part, title in part_titles().items()}, target.ratios
    return {
        name: f"log({parts[numerator]}/{parts[ratios.denominator]})"
        for name, numerator in zip(ratios.names, ratios.numerators, strict=True)
    }


def validation_titles() -> dict[str, str]:
    return {"spatial": tr("Spatial folds"), "test": tr("Random third"), "oob": tr("Out-of-bag")}


def model_summary(model: SeabedModel, map_km: float | None = None) -> str:
    """The score that stands for the model's map, and how it was found.

    `map_km` is how far a map's cells lie from the samples; by default, those of its own map.
    """
    assessment = model.assessment
    if not (assessment and assessment.stated(model.target.name)):
        return tr("The model holds no scores. Train it again to have them stated here.")
    sentences = (
        _verdict(model.target, assessment),
        _score_text(model.target, assessment),
        _method_text(assessment),
        _untested_text(assessment.held_out_km, map_km or assessment.map_km),
    )
    return " ".join(filter(None, sentences))


def map_summary(overview: MapOverview) -> str:
    """The model's summary, and how much of this map it holds for."""
    sentences = [model_summary(overview.mapper.model, overview.distance_km)]
    if (share := overview.applicable_share) is not None:
        sentences.append(
            tr("{share:.0%} of the map lies inside the model's area of applicability.", share=share)
        )
    return " ".join(sentences)


def _untested_text(tested_km: float | None, map_km: float | None) -> str:
    if not (tested_km and map_km and map_km > _UNTESTED_DISTANCE_RATIO * tested_km):
        return ""
    return tr(
        "This map's cells typically lie {distance} from a sample. That is further than the "
        "validation tested, so expect larger errors.",
        distance=_distance(map_km),
    )


def _score_text(target: Target, assessment: Assessment) -> str:
    scores = assessment.stated(target.name)
    if isinstance(target, ClassTarget):
        return tr(
            "The class is right for {accuracy:.0%} of held-out samples (kappa {kappa:.2f}); always "
            "guessing the commonest class would give {baseline_accuracy:.0%}.",
            **scores,
        )
    if not isinstance(target, Fractions):
        return tr(
            "In held-out samples, the model explains {variance_explained:.0%} of the variance of "
            "{name}, with a root mean square error of {error}.",
            name=target.name,
            error=_rounded(scores["rmse"], 3),
            **scores,
        )
    return tr(
        "In held-out samples, the model explains {variance_explained:.0%} of the variance of the "
        "fractions, with a root mean square error of {rmse:.1f} percentage points. The EUNIS class "
        "is right for {accuracy:.0%}; always guessing the commonest class would give "
        "{baseline_accuracy:.0%}.",
        **scores,
        **assessment.stated(target.schemes[0].key),
    )


def _method_text(assessment: Assessment) -> str:
    if assessment.held_out_km is None or assessment.map_km is None:
        return tr(
            "These scores are out-of-bag. The samples have no positions, so a map that reaches "
            "away from them will be less accurate."
        )
    distances = {"held": _distance(assessment.held_out_km), "map": _distance(assessment.map_km)}
    if assessment.block_km:
        return tr(
            "The validation held out blocks of {side:g} km. Their samples typically lay {held} "
            "from the others, and the map's cells lie {map} from a sample.",
            side=assessment.block_km,
            **distances,
        )
    return tr(
        "The validation's {folds} folds were matched to the map: their samples typically lay "
        "{held} from the others, and the map's cells lie {map} from a sample.",
        folds=assessment.folds,
        **distances,
    )


def _verdict(target: Target, assessment: Assessment) -> str:
    if assessment.beats_the_mean(target):
        return ""
    is_worse = not assessment.stated(target.name)["variance_explained"] > 0.01
    if isinstance(target, ClassTarget):
        if is_worse:
            return tr("The map is no better than the mean, which is to guess the commonest class.")
        return tr("The map may be no better than the mean, which is to guess the commonest class.")
    if is_worse:
        return tr("The map is no better than the mean of the samples.")
    return tr("The map may be no better than the mean of the samples: its gain could be chance.")


def _distance(km: float) -> str:
    return f"{_rounded(km, 2)} km" if km >= 1 else f"{_rounded(1000 * km, 2)} m"


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):.12g}"
