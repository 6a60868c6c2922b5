"""Whether a model has shown skill."""

from enum import StrEnum

from emberwatch.scoring.intervals import Estimate


class Verdict(StrEnum):
    """What the held-out scores support."""

    SKILL = "skill"
    NO_SKILL = "no-skill"
    TOO_LITTLE_DATA = "too-little-data"

    @property
    def words(self) -> str:
        """The verdict as a heading."""
        return {"skill": "Has skill", "no-skill": "No skill", "too-little-data": "Too little data"}[self]


def judge(*gains: Estimate, enough_data: bool) -> Verdict:
    """Grant skill only if the whole interval of the model's gain over each baseline lies above zero.

    >>> judge(Estimate(0.2, 0.1, 0.3), Estimate(0.05, -0.01, 0.1), enough_data=True).value
    'no-skill'
    """
    if not enough_data:
        return Verdict.TOO_LITTLE_DATA
    return Verdict.SKILL if gains and all(gain.low > 0 for gain in gains) else Verdict.NO_SKILL
