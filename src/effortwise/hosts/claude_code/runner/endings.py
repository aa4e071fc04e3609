"""What went wrong with a conversation, and what to do about it."""

from claude_agent_sdk import ResultMessage

from effortwise.loop.runner import Outcome

LOG_IN = "Run `claude` and log in with /login, or set ANTHROPIC_API_KEY. Then run this again."
_ADVICE = {
    401: LOG_IN,
    402: "Check the account's credit, then run this again.",
    403: "Check that the account may use this model, or choose another with --model.",
    404: "Check the model's name, or choose another with --model.",
}
_STATUS_OF_ERROR = {"authentication_failed": 401, "billing_error": 402, "rate_limit": 429}


def failure(result: ResultMessage, error: str | None, resets_at: float | None) -> Outcome:
    """`error` is the client's name for the last API error, which is all that a missing login has."""
    said = result.result or "; ".join(result.errors or ()) or result.subtype
    status = result.api_error_status or _STATUS_OF_ERROR.get(error or "", 0)
    if status == 429:
        return Outcome("rate-limit", said, resets_at=resets_at)
    advice = _ADVICE.get(status, "Run this again to resume; if it fails the same way, try `claude` here.")
    return Outcome("error", f"Claude Code said: {said.rstrip('.')}. {advice}")


def crash(said: str) -> Outcome:
    return Outcome(
        "error", f"Claude Code ended early: {said.rstrip('.')}. Check that `claude` works in this folder."
    )
