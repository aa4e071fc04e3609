"""The right model and reasoning effort for each job of a coding agent."""

# Every hook and command imports this file first, so it imports nothing until a name is asked for.
__version__ = "0.1.0"
__all__ = ["Decision", "InputError", "Job", "Pair", "Policy", "decide", "load_policy"]

_MODULES = {
    "Decision": "policy.types",
    "InputError": "support.errors",
    "Job": "policy.types",
    "Pair": "policy.vocabulary",
    "Policy": "policy.types",
    "decide": "policy.decision",
    "load_policy": "config.loading",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from effortwise.config.loading import load_policy
    from effortwise.policy.decision import decide
    from effortwise.policy.types import Decision, Job, Policy
    from effortwise.policy.vocabulary import Pair
    from effortwise.support.errors import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(__import__(f"{__name__}.{_MODULES[name]}", fromlist=[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
