"""The DeepSWE leaderboard's aggregates (113 coding tasks; credit: Datacurve AI), as MoAI-ADK quotes them."""

from typing import NamedTuple

from effortwise.policy.vocabulary import Pair

GENERATION = 5  # the rows are for Opus 5, Sonnet 5 and Fable 5


class Result(NamedTuple):
    pair: Pair
    score: int  # percent solved
    usd: float  # for a task
    output_tokens: int
    steps: int


RESULTS = (
    Result(Pair("opus", "low"), 58, 1.66, 20_000, 36),
    Result(Pair("opus", "medium"), 69, 3.29, 37_000, 52),
    Result(Pair("opus", "high"), 73, 6.08, 64_000, 73),
    Result(Pair("opus", "xhigh"), 73, 9.07, 92_000, 89),
    Result(Pair("opus", "max"), 74, 11.84, 118_000, 99),
    Result(Pair("sonnet", "low"), 31, 2.19, 36_000, 77),
    Result(Pair("sonnet", "medium"), 40, 4.08, 57_000, 108),
    Result(Pair("sonnet", "high"), 48, 7.43, 87_000, 147),
    Result(Pair("sonnet", "xhigh"), 50, 11.89, 121_000, 186),
    Result(Pair("sonnet", "max"), 54, 26.40, 214_000, 268),
    Result(Pair("fable", "high"), 69, 9.18, 57_000, 59),
    Result(Pair("fable", "max"), 70, 21.63, 119_000, 88),
)


def dominator(result: Result) -> Result | None:
    """The cheapest other row that scores at least as well for less."""
    better = [other for other in RESULTS if other.score >= result.score and other.usd < result.usd]
    return min(better, key=lambda other: other.usd, default=None)
