"""What `/effortwise` shows in a session."""

from effortwise.app.engine.router import Router
from effortwise.app.engine.session import Session
from effortwise.app.notices import job_name
from effortwise.app.overview import overview_lines
from effortwise.hosts.claude_code.mod_events import Message
from effortwise.support.text import printable


def report(session: Session, router: Router, facts: Message) -> str:
    session.refresh(facts)
    policy = session.config.policy
    table = [f"profile {policy.profile}, mode {policy.mode}", "", *overview_lines(policy, session.host)]
    lines = [session.problem] if session.problem else table
    lines += ["", "Latest decisions" if router.tally.latest else "No job has started in this session yet."]
    for job, decision, _ in router.tally.latest:
        model, effort = decision.model_choice, decision.effort_choice
        outcome = "refused" if decision.deny else f"{model.value or 'inherit'}/{effort.value or 'inherit'}"
        lines.append(f"{job_name(job)} → {outcome}")
        if decision.denial or model.why == effort.why:
            lines.append(f"    {decision.denial or model.why}")
        else:
            lines += [f"    model: {model.why}", f"    effort: {effort.why}"]
    return "\n".join(map(printable, lines))
