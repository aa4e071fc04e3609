"""What the engine knows of its session: the policy in force, the host's files, and what it has to tell."""

from effortwise.app.overview import stray_overrides
from effortwise.config.layers import Config, candidate_files, load
from effortwise.hosts.claude_code.context import HostContext
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.policy.decision import decide
from effortwise.policy.types import Decision, Job, Policy
from effortwise.policy.vocabulary import Pair
from effortwise.support.errors import InputError
from effortwise.support.files import stamp
from effortwise.support.text import printable


class Session:
    id: str
    transcript: str
    config: Config
    host: HostContext
    problem: str | None  # what is wrong with the policy's files

    def __init__(self) -> None:
        self.root = ""
        self._candidates: list[str] = []
        self._stamps: list[object] | None = None
        self._lines: list[str] = []
        self._said: set[str] = set()

    def refresh(self, facts: Message) -> None:
        """Take in what changed since the last job, so that an edit has effect on the next one."""
        self.id, self.transcript = facts["id"], facts["transcript"]
        if facts["root"] == self.root:
            self.host.refresh(facts["settings"])
        else:
            self.host = HostContext(facts["root"], facts["settings"])
            self.root = facts["root"]
            self._candidates = candidate_files(self.root)
        stamps: list[object] = [(path, stamp(path)) for path in self._candidates]
        if stamps != self._stamps:
            self._load(facts["root"])
            self._stamps = stamps

    def _load(self, root: str) -> None:
        try:
            self.config, self.problem = load(root), None
        except InputError as error:
            # Jobs are still followed, so that a judge under an agent routed earlier gets its pair back.
            self.problem = f"{error} Jobs run unchanged until this is fixed."
            self.config = Config(Policy(mode="observe"), root, (), (self.problem,), {})
        for warning in (*self.config.warnings, *stray_overrides(self.config.policy, self.host, sure=True)):
            self.say_once(warning)

    def decide(self, job: Job) -> Decision:
        decision = decide(job, self.config.policy)
        return (
            decision._replace(wanted=Pair(), verdict="unmapped", resolved_model=None)
            if self.problem
            else decision
        )

    def say(self, line: str) -> None:
        self._lines.append(printable(line))

    def say_once(self, line: str, topic: str | None = None) -> None:
        if (topic or line) not in self._said:
            self._said.add(topic or line)
            self.say(line)

    def take_lines(self) -> list[str]:
        lines, self._lines = self._lines, []
        return lines
