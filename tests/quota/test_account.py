"""The tracker's worked examples. Times are minutes from a five-minute boundary."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortwise.quota.account import Account, assess, look, observed
from effortwise.quota.forecast import forecast, rates
from effortwise.quota.limits import Limits
from effortwise.quota.readings import HOUR, WEEK, Reading, recorded, samples
from effortwise.quota.tracker import CAUTION, CRITICAL, NONE, Standing, assessed, signs

ZERO = 1_800_000_000
LIMITS = Limits()
STEADY = {-120: 0.02, -90: 0.14, -60: 0.26, -30: 0.38, 0: 0.50}


def at(minute):
    return ZERO + minute * 60


def near(value, places=4):
    return pytest.approx(value, abs=0.6 * 10**-places)


class Tracked:
    """One window, without the rule that a stale reading is unavailable."""

    def __init__(self, readings, reset, length=5 * HOUR):
        self.window, self.standing, self.reset, self.length = None, Standing(), reset, length
        self.add(readings)

    def add(self, readings):
        for minute, used in readings.items():
            self.window = recorded(self.window, Reading("w", used, at(minute), at(self.reset), self.length))

    def assess(self, minute):
        self.ahead = forecast(self.window, at(minute), LIMITS)
        self.signs = signs(self.window.latest.used, self.ahead, LIMITS)
        self.standing = assessed(self.standing, self.signs, at(minute), LIMITS)
        return self.standing.tier

    def projects(self, minute):
        return self.assess(minute), self.ahead.projected

    def hourly(self, minute):
        return [rate * HOUR for rate in rates(self.window, at(minute), LIMITS)]


def account_with(readings, reset, account=None):
    account = account or Account()
    for minute, used in readings.items():
        account = observed(account, [Reading("5h", used, at(minute), at(reset), 5 * HOUR)], at(minute))
    return account


def tier(account, minute, model=None):
    return assess(account, model, at(minute), LIMITS)[1].tier


@pytest.mark.parametrize(
    ("used", "expected"), [(0.59, ("none", "")), (0.6, ("caution", "used")), (0.8, ("critical", "used"))]
)
def test_usage_thresholds_apply_at_once(used, expected):
    _, pressure = assess(account_with({0: used}, 30), None, at(0), LIMITS)
    assert (pressure.tier, pressure.windows[0].reason) == expected


def test_a_pace_presses_after_five_minutes():
    one = Tracked({0: 0.34}, 240)
    results = [one.projects(minute) for minute in (0, 4, 5)]
    assert results == [(NONE, near(1.7)), (NONE, near(1.5938)), (CRITICAL, near(1.5692))]
    assert one.signs.reason == "pace"


def test_the_lower_target_of_a_pending_rise_wins():
    one = Tracked({0: 0.34}, 240)
    assert (one.assess(0), one.projects(30)) == (NONE, (CAUTION, near(1.1333)))


def test_a_young_window_has_no_forecast():
    one = Tracked({0: 0.3}, 285)
    assert (one.assess(0), one.ahead) == (NONE, None)


def test_a_pace_that_just_fills_the_window_is_a_caution():
    one = Tracked({0: 0.5}, 150)
    assert [one.projects(0), one.projects(5)] == [(NONE, near(1)), (CAUTION, near(0.9677))]


def test_steady_use_is_confirmed_and_then_fades():
    one = Tracked(STEADY, 150)
    assert one.projects(0) == (NONE, near(1.1))
    assert one.hourly(0) == near([0.24, 0.24])
    assert (one.ahead.early, one.ahead.runs_out_in / 60) == (near(1.04), near(125, 2))
    assert (one.assess(4), one.standing.pending) == (NONE, CAUTION)
    one.add({5: 0.52})
    assert one.projects(5) == (CAUTION, near(1.1))
    assert (one.ahead.early, one.signs.reason) == (near(1.042), "forecast")
    one.add(dict.fromkeys(range(10, 95, 5), 0.52))
    assert one.projects(90) == (CAUTION, near(0.5682))
    assert one.hourly(90) == near([0.131, 0])
    assert [one.assess(93), one.assess(95)] == [CAUTION, NONE]


def test_a_moved_reset_is_a_new_window():
    account, _ = assess(account_with(STEADY, 150), None, at(0), LIMITS)
    account, pressure = assess(account_with({5: 0.52}, 150, account), None, at(5), LIMITS)
    assert (pressure.tier, tier(account_with({6: 0.52}, 400, account), 6)) == ("caution", "none")


def test_running_out_soon_is_critical_at_once():
    one = Tracked({-120: 0.2, -90: 0.22, -60: 0.24, -30: 0.26, -20: 0.4, -10: 0.55, 0: 0.7}, 60)
    assert one.projects(0) == (CRITICAL, near(1.259))
    assert one.hourly(0) == near([0.2687, 0.7279])
    assert (one.ahead.runs_out_in / 60, one.signs.reason) == (near(28.36, 2), "runs out soon")


def test_long_gaps_leave_only_the_sustained_rate():
    one = Tracked({-180: 0.1, -120: 0.2, -60: 0.3, 0: 0.4}, 100)
    assert (one.projects(0), one.hourly(0)) == ((NONE, near(0.5667)), near([0.1, 0.1]))


def test_a_stale_history_falls_back_to_the_pace():
    one = Tracked(STEADY, 150)
    assert (one.projects(16), one.ahead.method, one.standing.pending) == (
        (NONE, near(0.9036)),
        "pace",
        CAUTION,
    )


def test_a_tier_is_held_and_then_falls_after_confirmation():
    account, seen = Account(), []
    for minute, readings in ((0, {0: 0.81}), (1, {1: 0.77}), (2, {2: 0.74}), (7, {})):
        account, pressure = assess(account_with(readings, 30, account), None, at(minute), LIMITS)
        seen.append((pressure.tier, pressure.windows[0].standing.pending))
    assert seen == [("critical", None), ("critical", None), ("critical", CAUTION), ("caution", None)]


def test_a_fall_in_usage_is_a_new_window():
    account, pressure = assess(account_with({0: 0.81}, 30), None, at(0), LIMITS)
    assert (pressure.tier, tier(account_with({1: 0.5}, 30, account), 1)) == ("critical", "none")


def test_only_a_window_with_a_length_is_forecast():
    week, opus = Tracked({0: 0.59}, 9000, WEEK), Tracked({0: 0.59}, 9000, None)
    assert (week.projects(0), week.assess(5)) == ((NONE, near(5.5067)), CRITICAL)
    assert (opus.assess(0), opus.assess(5)) == (NONE, NONE)


def test_a_familys_window_presses_only_that_family_as_a_target():
    report = [
        Reading("5h", 0.2, at(0), at(30), 5 * HOUR),
        Reading("fable", 0.9, at(0), at(900), shared=False),
    ]
    account, pressure = assess(observed(Account(), report, at(0)), "claude-fable-5", at(0), LIMITS)
    assert (pressure.tier, tier(account, 0, "claude-sonnet-5"), tier(account, 0)) == (
        "critical",
        "none",
        "none",
    )


@pytest.mark.parametrize(
    ("used", "read", "reset"), [(0.9, -10, 30), (0.9, 1, 30), (1.01, 0, 30), (0.9, 0, None), (0.9, -1, 0)]
)
def test_a_doubtful_reading_is_unavailable(used, read, reset):
    report = [Reading("5h", used, at(read), None if reset is None else at(reset), 5 * HOUR)]
    _, pressure = assess(observed(Account(), report, at(0)), None, at(0), LIMITS)
    assert (pressure.state, pressure.tier) == ("unavailable", "none")


def test_looking_confirms_nothing():
    account, _ = assess(account_with({0: 0.34}, 240), None, at(0), LIMITS)
    assert (look(account, None, at(6), LIMITS).tier, tier(account, 6)) == ("none", "critical")


def test_an_older_report_is_ignored_but_a_wrong_clocks_is_replaced():
    account = account_with({0: 0.9}, 30)
    late = [Reading("5h", 0.1, at(-1), at(30), 5 * HOUR)]
    assert observed(account, late, at(0)) == account
    assert observed(account, late, at(-1)).windows["5h"].latest.used == 0.1


def test_history_keeps_a_sample_for_each_five_minutes_of_a_week():
    one = Tracked(dict.fromkeys(range(0, 12000, 2), 0.1), 20000, WEEK)
    assert len(samples(one.window.history)[0]) in (2016, 2017)


@given(
    st.builds(
        Limits,
        enabled=st.just(True),
        **dict.fromkeys(Limits._fields[1:], st.sampled_from([0.0, 1e-300, 0.5, 1e308])),
    )
)
def test_any_valid_limits_can_be_assessed(limits):
    for account in (account_with(STEADY, 150), account_with({0: 0.0}, 300)):
        assert assess(account, None, at(0), limits._replace(enabled=True))[1].state == "ready"
