"""A host and a person that follow a script, for running the real loop engine."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from effortwise.loop.engine.run import Run
from effortwise.loop.engine.types import Options
from effortwise.loop.program import Action, Check, Loop, Program
from effortwise.loop.runner import Outcome, Request
from effortwise.pricing.prices import Prices, Tokens

# A request of 1,000 output tokens costs $1 on "big" and 10 cents on "small" or the default.
PRICES = Prices({"big": {"output": 1000}, "small": {"output": 100}, "default": {"output": 100}})
FIXED = Check("passes", "test -f fixed", 1)
STOP, REFLECT = Action("stop"), Action("reflect")


class ScriptedRunner:
    """Each keyword is a phase, with a function from its task and count (from 1) to a reply or an Outcome."""

    HOST = "scripted"

    def __init__(self, requests=1, **phases):
        self.requests, self.phases, self.tasks, self.served = requests, phases, [], 0

    def of(self, phase):
        return [task for task in self.tasks if task.phase == phase]

    def model_id(self, model, folder):
        return model

    def refusals(self, task):
        return ["no deploys here"] if "deploy" in task.allowed else []

    async def run(self, task, meter, activity):
        self.tasks.append(task)
        count = len(self.of(task.phase))
        for number in range(self.requests):
            await asyncio.sleep(0)
            self.served += 1
            model = task.pair.model or "default"
            meter(Request(str(number), model, Tokens(output=1)))
            if not meter(Request(str(number), model, Tokens(output=1000))):
                return Outcome("stopped", "")
        reply = self.phases.get(task.phase, lambda *_: None)(task, count)
        return (
            reply if isinstance(reply, Outcome) else Outcome("done", reply or f"{task.phase} reply {count}")
        )


@dataclass
class ScriptedPerson:
    answers: list = field(default_factory=list)  # when they run out, nobody is there
    questions: list = field(default_factory=list)

    async def confirm(self, question):
        self.questions.append(question)
        return self.answers.pop(0) if self.answers else None

    ask = confirm


def fixes_at(wanted):
    """An act that changes something every time, and meets FIXED from its `wanted`th call on."""

    def act(task, count):
        (task.folder / ("fixed" if count >= wanted else f"try-{count}")).write_text(str(count))

    return act


def loop(name="fix", **parts):
    return Loop(name, **{"goal": f"goal of {name}", "checks": (FIXED,), **parts})


def program(*definitions, file="main.loop", **parts):
    return Program(Path.cwd() / file, Path.cwd(), definitions, **parts)


def prepare(work, runner=None, person=None, watcher=lambda event: None, **options):
    work = work if isinstance(work, Program) else program(work)
    return Run(
        work, Options(**options), runner or ScriptedRunner(), PRICES, person or ScriptedPerson(), watcher
    )


def run(*arguments, **options):
    return asyncio.run(prepare(*arguments, **options).execute())
