from effortwise.hosts.claude_code.runner.tally import Tally
from effortwise.pricing.rates import Tokens

OPUS, HAIKU = "claude-opus-5-6", "claude-haiku-5-5"
START = {"input_tokens": 100, "output_tokens": 1}


def tally_and_requests():
    requests = {}
    return Tally(lambda request: not requests.update({request.id: request})), requests


def counts(requests):
    return [(request.model, request.tokens) for request in requests.values()]


def totals(fresh, output):
    return {"inputTokens": fresh, "outputTokens": output}


def test_a_side_request_is_counted_once_on_its_own_model():
    tally, requests = tally_and_requests()
    tally.saw("a", OPUS, START)
    for _ in range(2):
        tally.settle({OPUS: totals(100, 20), HAIKU: totals(7, 3)})
    assert counts(requests) == [(OPUS, Tokens(100, 20)), (HAIKU, Tokens(7, 3))]


def test_totals_that_run_ahead_of_the_stream_count_nothing_twice():
    tally, requests = tally_and_requests()
    tally.settle({OPUS: totals(100, 20)})
    tally.saw("a", OPUS, START)
    tally.settle({OPUS: totals(100, 20)})
    assert counts(requests) == [(OPUS, Tokens(100, 20))]


def test_totals_under_another_spelling_of_the_model_count_nothing_twice():
    for asked_for in (f"{OPUS}[1m]", f"us.anthropic.{OPUS}-v1:0", "a-gateways-name"):
        tally, requests = tally_and_requests()
        tally.saw("a", OPUS, START)
        tally.settle({asked_for: totals(100, 20)})
        assert counts(requests) == [(OPUS, Tokens(100, 20))]


def test_a_cache_write_keeps_its_lifetime_through_the_last_event():
    tally, requests = tally_and_requests()
    written = {"cache_creation_input_tokens": 50}
    tally.saw("a", OPUS, START | written | {"cache_creation": {"ephemeral_1h_input_tokens": 40}})
    tally.saw("a", OPUS, written | {"input_tokens": None, "output_tokens": 9}, final=True)
    assert counts(requests) == [(OPUS, Tokens(100, 9, 10, 40))]
