"""What `/effortwise` shows in a session."""

from effortwise.app.engine.roster import Roster
from effortwise.app.engine.session import Session
from effortwise.app.notices import job_name
from effortwise.app.overview import overview_lines
from effortwise.support.text import printable


def report(session: Session, roster: Roster, states: list[str]) -> str:
    policy = session.config.policy
    table = [f"profile {policy.profile}, mode {policy.mode}", "", *overview_lines(policy, session.host)]
    lines = [session.problem] if session.problem else table
    lines += ["", *states] if states else []
    lines += ["", "Latest decisions" if roster.tally.latest else "No job has started in this session yet."]
    for job, decision, _ in roster.tally.latest:
        model, effort = decision.model_choice, decision.effort_choice
        outcome = "refused" if decision.deny else f"{model.value or 'inherit'}/{effort.value or 'inherit'}"
        lines.append(f"{job_name(job)} → {outcome}")
        if decision.denial or model.why == effort.why:
            lines.append(f"    {decision.denial or model.why}")
        else:
            lines += [f"    model: {model.why}", f"    effort: {effort.why}"]
    return "\n".join(map(printable, lines))
