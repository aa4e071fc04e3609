import pytest
from hypothesis import given
from hypothesis import strategies as st

from effortwise.policy.reader.classify import read_class
from effortwise.policy.reader.phases import phase_decides, phase_verifies
from effortwise.policy.types import Job
from effortwise.policy.vocabulary import WORK_CLASSES

INHERITS = ("decide", "unclear")
CHEAP = ("collect", "sweep")
PHASES = ("Find", "Verify", "Report")


def spawn(prompt=None, label=None, agent="general-purpose"):
    return read_class(Job(agent=agent, label=label, prompt=prompt)).work_class


def stage(phase, prompt=None, label=None, phases=None, **more):
    phases = (phase, "Verify", "Report") if phases is None else phases
    return read_class(Job("workflow", phase=phase, phases=phases, label=label, prompt=prompt, **more))


DECIDERS = [
    "Review the diff on this branch.",
    "Find the retry loop and tell me whether it is safe.",
    "Don't just list them, decide which ones we keep.",
    "Do not merely collect the call sites. We need your take on each.",
    "Do not edit anything, review the migration.",
    "Don't forget to verify each claim.",
    "Do not approve unless every test passes.",
    "Is this migration safe to run on a live database?",
    "Does the implementation match the spec?",
    "Can an attacker reach the admin route?",
    "Could this deadlock under load?",
    "Why does the worker hang on shutdown?",
    "Find out why the nightly job fails.",
    "Trace the root cause of the double charge.",
    "Investigate the flaky checkout test.",
    "Which of the two queue libraries is better for us?",
    "Should we split this service?",
    "How would you structure the cache?",
    "What's wrong with this parser?",
    "Look for race conditions in the scheduler.",
    "Search the handlers for SQL injection.",
    "Scan the repository for hardcoded secrets.",
    "Look over my patch.",
    "Read both proposals and pick one.",
    "List the options, then recommend the best.",
    "Gather the benchmarks and give me your verdict.",
    "Read the three designs. Rank them.",
    "You are a sceptical reviewer. Read the files below.",
    "Act as the judge of these answers. List the scores.",
    "Your job is to confirm that the fix works.",
    "Check that every endpoint requires a login.",
    "Make sure the rollback leaves no rows behind.",
    "Double-check the totals.",
    "Write the final report from these notes.",
    "Create an implementation plan for offline mode.",
    "Update the plan with what we learned.",
    "Apply the rubric to each essay.",
    "Summarize the findings of the other agents.",
    "Map the module boundaries and assess the trade-offs.",
    "Find the lock and determine whether two writers can both get it.",
    "Explore the codebase and propose an architecture.",
    "## Code review request\n\nFiles: a.py, b.py",
    "I'd like a second opinion on this schema.",
    "Find the places where the invariant is violated.",
    "Locate the patch and see if it really fixes the bug.",
    "Read the PR and tell me if we can ship it.",
    "Search the code. Are there any bugs in the rounding?",
    "Figure out the best way to shard this table.",
    "Do a thorough review of the payment module and list what you find.",
    "Perform a security audit of the upload path.",
    "This is a code review. List the files first.",
    "Read the test output and work out what went wrong.",
    "Compare both implementations and say which is faster.",
    "Read the diff and flag anything that looks off.",
    "Find out what is causing the memory growth.",
    "Research the options and tell me which one to use.",
    "Search for anything the previous agent missed.",
    "Look into this crash.",
    "List the findings that are false positives.",
    "Take a critical look at the schema.",
    "Break the task into subtasks and list them.",
    "Come up with a plan and list the steps.",
    "Draft three candidate approaches.",
    "Poke holes in this plan.",
    "Find the config loader; is the fallback a good idea?",
    "Analyze the code and partition the task into batches.",
    "Outline an approach for the move to the new queue.",
    "Read both answers and return the winner.",
    "Read the essay and give a score from 1 to 10.",
    "Users see a blank page. Track down the cause.",
    "Combine the three analyses into a single answer.",
    "Apply the confirmed findings to the plan.",
    "Second-pass quality review for the parser. Read every file.",
    "Check whether the fix has side effects.",
    "List the builds and pick the first one that is safe.",
    "Gather the logs. Formulate a theory.",
]
FOREIGN = [
    "Prüfe, ob die Änderung sicher ist.",
    "Bewerte Architektur",
    "Vérifie si cette migration est sûre.",
    "Revisa el código y decide si se puede publicar.",
    "Controleer of deze wijziging veilig is",
    "Tinjau kode ini dan putuskan apakah aman",
    "Arvioi muutoksen turvallisuus huolellisesti",
    "Проверь, безопасно ли это изменение.",
    "List the files in the folder. Είναι ασφαλής η αλλαγή;",
    "この変更が安全かどうか判断してください。",
    "Find all the callers of this function and list them. 然后判断是否安全",
    "List all the files in the folder that changed. Danach entscheide, ob das sicher ist.",
]
SEARCHES = [
    "Find where the verify function is called.",
    "List the review comments on the open pull request.",
    "Find every import of src/review/judge.py.",
    "Search for callers of `decide()` and verify_token.",
    "List the exported names. No need to verify them.",
    "Find the config loader. Do not edit, judge or fix anything.",
    "Do not review or evaluate the code; just list its files.",
    "Explore how validation and rate limiting work in the gateway.",
    "Find the code that decides which plan a customer gets.",
    "Locate the audit log writer and the design docs.",
    "I need to understand how sessions expire so I can add a timeout.",
    "Research how to verify a webhook signature in Go.",
    "Search the web for the release notes. Rank by relevance.",
    "Count the errors in yesterday's logs.",
    "List the open issues with the bug label.",
    "Find how errors are handled in the transport.",
    "Look at how credentials are resolved.",
    "Where is the retry limit set?",
    "Read the README and summarise the setup steps.",
    "Run the linter and report the output.",
    "Find the test helpers and check if there is a fake clock.",
    "You are a research assistant. Gather the vendor's published limits.",
    "Review the module to understand when it saves.",
    "Check whether the library has a newer release.",
    'Find the code behind the "Evaluate Impact" button.',
    "Extract the statements, with the evidence that would prove or refute each.",
    "Read the log and split it by day, then count the lines.",
    "Find the runs with λ=0.5 in the registry.",
    "Gather sources on tides. Formulate three search queries first.",
    "List the open tasks and pick the first one that is unchecked.",
    "[mode: quick] Count the test files.",
]


@pytest.mark.parametrize("prompt", DECIDERS + FOREIGN)
def test_a_decider_inherits_under_any_cheap_name(prompt):
    assert spawn(prompt) in INHERITS
    assert spawn(prompt, agent="Explore") in INHERITS
    assert spawn(prompt, label="Find the call sites") in INHERITS
    assert stage("Collect", prompt, "list:1", phases=("Collect", "Report")).work_class in INHERITS


@pytest.mark.parametrize("prompt", SEARCHES)
def test_a_search_goes_cheap_whatever_its_subject(prompt):
    assert spawn(prompt) in CHEAP
    assert spawn(prompt, agent="Explore") in CHEAP


@pytest.mark.parametrize(
    "label",
    [
        "verify-list",
        "list-and-verify",
        "factCheck:3",
        "Find and judge duplicates",
        "Search results review",
        "scan:security",
        "red-team",
        "Root cause",
        "評価",
    ],
)
def test_a_deciding_label_beats_a_searching_prompt(label):
    assert spawn("List the items below.", label) in INHERITS


@pytest.mark.parametrize(
    "label",
    ["Find the review comments", "scan:src/verify.py", "map:architecture", "Explore token validation"],
)
def test_a_labels_subject_does_not_decide(label):
    assert spawn(label=label) == "sweep"


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("Plan", "decide"),
        ("code-reviewer", "decide"),
        ("securityAuditor", "decide"),
        ("toolkit:review:naming-specialist", "decide"),
        ("review-kit:test-writer", "build"),
        ("backend_developer", "build"),
        ("DocsResearcher", "sweep"),
        ("log-parser", "collect"),
        ("general-purpose", "unclear"),
    ],
)
def test_an_agent_type_is_a_sign(agent, expected):
    assert spawn(agent=agent) == expected


@pytest.mark.parametrize(
    "prompt", [None, "", "look around", "hi", "Do the task.", "The billing code, please"]
)
def test_explore_is_a_sweep_by_default(prompt):
    assert spawn(prompt, agent="Explore") == "sweep"


def test_explore_never_builds():
    assert spawn("Add a retry to the client.", "Fix the client", "Explore") == "sweep"


@pytest.mark.parametrize(
    ("label", "prompt"),
    [
        ("Add the verify command", "Implement the command, then verify that the tests pass."),
        ("Fix review comments", "Fix the three problems below."),
        (None, "Find every use of the old client and replace it."),
        (None, "Write unit tests for the date parser."),
        (None, "You are implementing step 2 of the plan."),
    ],
)
def test_a_change_is_a_build(label, prompt):
    assert spawn(prompt, label) == "build"


def test_a_review_goes_down_only_with_a_verifier_after_it():
    prompt = "Review the module. Assess its error handling and suggest a fix for each problem."
    assert stage("Review", prompt).work_class == "review"
    assert stage("Find", "Look for bugs in the parser.").work_class == "review"
    assert stage("Review", prompt, phases=("Review", "Report")).work_class == "decide"
    assert stage("Review", prompt, phases=("Verify", "Review")).work_class == "decide"
    assert stage("Review", prompt, checked=False).work_class == "decide"
    assert stage("Review", prompt, phases=(), checked=True).work_class == "review"
    assert read_class(Job(label="Review it", checked=True)).work_class == "decide"


def test_a_verifier_after_the_fix_does_not_check_the_review_of_a_build():
    assert stage("Review", phases=("Build", "Review", "Fix", "Verify")).work_class == "decide"
    assert stage("Review", phases=("Build", "Review", "Verify", "Fix")).work_class == "review"


def test_a_reviewer_may_check_its_own_findings_but_not_open_with_a_verdict():
    assert stage("Hunt", "Look for leaks. Confirm each one in the code.").work_class == "review"
    assert stage("Review", "Read the checklist, try each line, then add your own.").work_class == "review"
    assert stage("Review", "Confirm each leak in the code.").work_class == "decide"
    assert stage("Review", "Read the diff and decide if it ships.").work_class == "decide"
    assert stage("Hunt", "Look for leaks. Confirm each one.", phases=("Hunt",)).work_class == "decide"


def test_a_label_that_checks_on_something_goes_by_its_prompt():
    search = "Search the templates for outside links and list them."
    assert spawn(search, "Check outside links") == "sweep"
    assert spawn(search, "Check the fix") == "decide"
    assert spawn(search, "Check links are valid") == "decide"
    assert spawn(search, "check-list") == "decide"
    assert spawn("Open each link and confirm that it works.", "Check outside links") == "decide"
    assert stage("Verify", search, "Check outside links").work_class == "decide"


@pytest.mark.parametrize("verb", ["Follow", "Consult", "Fetch"])
def test_instructions_kept_elsewhere_may_ask_for_anything(verb):
    assert spawn(f"{verb} the instructions in steps/two.md.") in INHERITS
    assert spawn("Follow the imports from main.py.") == "sweep"


def test_a_reviews_topic_does_not_decide():
    assert stage("Review", label="review:architecture").work_class == "review"
    assert stage("Design review").work_class == "review"
    assert stage("Design and review").work_class == "decide"


def test_a_merge_decides_unless_it_is_plainly_mechanical():
    assert stage("Merge").work_class == "decide"
    assert stage("Merge", "Read the drafts and keep the strongest parts.").work_class == "decide"
    assert stage("Merge", "Dedupe these rows by their id.").work_class == "collect"


ERRANDS = [
    "Run `git status --porcelain` and return the output as JSON.",
    "Execute this exact command and return its stdout: make version",
    "Write the following JSON to out/state.json. Create the file if needed.",
    "Use the Write tool to create notes.md with exactly this content: done",
]


@pytest.mark.parametrize("prompt", ERRANDS)
def test_an_errand_is_collect_in_any_stage_but_a_verifiers(prompt):
    for phase in ("Plan", "Gate", "Setup", "Synthesize"):
        assert stage(phase, prompt).work_class == "collect"
    assert stage("Verify", prompt).work_class == "decide"
    assert stage("Gate", prompt, "verify-list").work_class == "decide"
    assert stage("Plan", prompt, "security").work_class == "decide"
    assert spawn(prompt, agent="Plan") == "decide"


@pytest.mark.parametrize(
    "prompt",
    [
        "Run `ls src` and return JSON with the order in which to migrate them.",
        "Run this command and return its output. Stop the release if anything seems risky.",
        "Run `make` and return the output. " + "The build is slow today. " * 40 + "Judge it.",
        "Write the following content as a polished report.",
        "List the files that need to change.",
    ],
)
def test_a_deciding_stage_holds_when_more_than_an_errand_is_asked(prompt):
    assert stage("Scope", prompt).work_class == "decide"


def test_a_listing_of_files_is_collect_in_scope_but_not_in_plan():
    assert stage("Scope", "List the files on this branch.").work_class == "collect"
    assert stage("Plan", "List the files on this branch.").work_class == "decide"


def test_checking_for_something_is_a_review():
    assert stage("Scan", "Check a.py for unused locks.").work_class == "review"
    assert stage("Scan", "Check a.py for unused locks.", phases=("Scan", "Report")).work_class == "decide"


def test_a_searching_name_needs_the_prompt_or_a_verifier_behind_it():
    unchecked = ("Analyze", "Report")
    assert stage("Analyze", "Your angle is cost.", phases=unchecked).work_class == "unclear"
    assert stage("Analyze", "Your angle is cost.").work_class == "sweep"
    assert stage("Analyze", "Summarize the module.", phases=unchecked).work_class == "sweep"
    assert stage("Explore", "Draft a pitch.", phases=("Explore", "Report")).work_class == "unclear"
    assert stage("Sweep", "One more pass over it all.", phases=("Verify", "Sweep")).work_class == "unclear"


def test_a_search_may_check_its_own_facts_but_not_a_claim():
    search = "Research the vendor's prices. " + "The plans for teams are of most interest. " * 5
    assert spawn(search + "Verify dates against primary sources.") == "sweep"
    assert spawn(search + "Verify the claim in the ticket.") == "decide"


def test_a_developer_is_a_builder_only_when_asked_to_build():
    assert spawn("Add a flag for it.", agent="dev") == "build"
    assert spawn("Give the two approaches some thought.", agent="dev") in INHERITS


def test_a_fields_name_is_no_command():
    assert spawn("Scope: the billing folder\nPlan: docs/plan.md\nList the files to review.") == "collect"


def test_a_security_review_decides_even_with_a_verifier():
    assert stage("Review", "Review the handlers for XSS.").work_class == "decide"
    assert stage("Find", label="review:security").work_class == "decide"


def test_a_summary_decides_when_it_is_the_last_phase():
    assert stage("Summarize").work_class == "sweep"
    assert stage("Summarize", phases=("Read", "Summarize")).work_class == "decide"


def test_a_child_workflows_name_says_nothing():
    assert stage("▸ verify-claims", label="extract:3", phases=()).work_class == "collect"
    assert stage("▸ find-files", phases=()).work_class == "unclear"


def test_only_later_phases_count_as_a_decider_after():
    assert [stage(phase, phases=PHASES).decider_after for phase in PHASES] == [True, True, False]
    assert not stage("Fetch", phases=("Plan", "Fetch")).decider_after


def test_a_job_outside_the_listed_phases_is_placed_by_its_name():
    phases = ("Review", "Verify")
    assert stage("Review round 2", phases=phases).work_class == "review"
    assert stage(None, label="review:api", phases=phases).work_class == "review"
    assert stage("Audit", phases=phases).work_class == "decide"


def test_looking_into_a_failure_is_a_diagnosis():
    prompt = "The upload test is failing on CI. Find the code that it runs."
    assert spawn(prompt, "Investigate the upload path", "Explore") == "decide"
    assert spawn(prompt, "Find the upload code", "Explore") == "sweep"


def test_a_report_decides_but_does_not_verify():
    titles = ("Phase 2: Fact-check", "Synthesise", "Report", "Fetch", "▸ judge")
    assert [phase_decides(title) for title in titles] == [True, True, True, False, False]
    assert [phase_verifies(title) for title in titles] == [True, False, False, False, False]


def test_the_evidence_names_the_phase():
    assert stage("Verify", phases=PHASES).evidence == 'the phase "Verify" decides'


@pytest.mark.parametrize("text", DECIDERS[:8] + SEARCHES[:4] + FOREIGN[:2])
def test_the_evidence_never_quotes_the_job(text):
    text = f"hunter2x {text} hunter2x"
    for job in (Job(prompt=text), Job(label=text), Job(phase=text), Job(agent=text)):
        assert "hunter2x" not in read_class(job).evidence.lower()


def test_only_the_opening_is_read():
    assert spawn("List the files in the folder. " * 100 + "Judge them.") == "collect"


_PIECES = st.sampled_from(["verify", "to", "not", "or", "only", "you are", "role", "why", ".", ",", "`", ":"])
_TEXT = st.none() | st.text() | st.lists(_PIECES | st.just("\ud800")).map(" ".join)


@given(_TEXT, _TEXT, _TEXT, _TEXT)
def test_any_text_gets_a_class(agent, label, phase, prompt):
    assert read_class(Job(agent=agent, label=label, phase=phase, prompt=prompt)).work_class in WORK_CLASSES


@pytest.mark.parametrize(
    ("phase", "prompt", "expected"),
    [
        ("Skim every report", "Extract the build id from this crash.", "sweep"),
        ("Merge and dedupe", "Drop the repeats from this list.", "collect"),
        ("Triage", "Scan the logs around noon.", "sweep"),
        ("Write the rollout checklist", "Write an ordered checklist.", "decide"),
        ("Read", "Read the test output. Return PASS or FAIL.", "decide"),
        ("Gather", "Answer true or false for each claim below.", "decide"),
        ("Analyze", "Root cause analysis for the outage. Apply the five whys.", "decide"),
    ],
)
def test_a_phase_is_weighed_with_what_its_prompt_asks(phase, prompt, expected):
    job = Job(kind="workflow", phase=phase, phases=(phase, "Synthesize"), prompt=prompt)
    assert read_class(job).work_class == expected


def test_an_agent_cast_from_a_review_skill_is_not_taken_for_a_searcher():
    assert (
        spawn("You are Agent 2 from `skills/pr-review/SKILL.md`.\n1. Find your section there.") == "unclear"
    )


@pytest.mark.parametrize(
    ("prompt", "has_schema", "expected"),
    [
        ("Scan the build logs for skipped suites; return the list.", True, "collect"),
        ("Scan the build logs for skipped suites; return the list.", False, "sweep"),
        ("Scan the build logs for skipped suites and explain each one.", True, "sweep"),
        ("Scan the code for calls that write logs.", True, "sweep"),
    ],
)
def test_a_scan_of_logs_into_a_schema_is_one_mechanical_pass(prompt, has_schema, expected):
    job = Job("workflow", phase="Scan", phases=("Scan", "Verify"), prompt=prompt, has_schema=has_schema)
    assert read_class(job).work_class == expected
