"""The words that name a kind of work, and the sign that each gives."""

from typing import NamedTuple

VERIFY = "verify"  # decides, and can stand behind a review
DECIDE = "decide"
REVIEW = "review"
BUILD = "build"
SWEEP = "sweep"
COLLECT = "collect"
# These four say too little alone.
CHECK = "check"  # decides when it is the task, but is also a step of most searches
WRITE = "write"  # code or a verdict, by its object
STUDY = "study"  # a search, if something else says so
STEP = "step"  # starts any kind of job
DOUBT = "doubt"  # its word is the reason

DECIDING = frozenset({VERIFY, DECIDE})
LOOKING = frozenset({SWEEP, COLLECT, STUDY})


class Sign(NamedTuple):
    kind: str
    word: str  # always one of our own, so it is safe to log


_VERBS = {
    VERIFY: """verify reverify validate revalidate judge refute confirm adjudicate arbitrate referee vet
        disprove falsify corroborate recheck crosscheck doublecheck factcheck spotcheck sanitycheck challenge
        rebut debunk vote prove certify substantiate""",
    DECIDE: """decide plan replan scope design redesign architect synthesize synthesise evaluate assess
        appraise rank rerank score grade rate weigh choose pick recommend advise propose suggest prioritize
        prioritise triage diagnose debug troubleshoot approve reject accept conclude reconcile consolidate
        decompose brainstorm ideate debate argue defend justify orchestrate coordinate supervise finalize
        finalise deliberate think ponder deduce infer hypothesize hypothesise estimate predict devise
        formulate strategize solve derive settle shortlist nominate exploit redteam pentest signoff
        distill interpret rethink reconsider curate break partition split divide""",
    REVIEW: """review rereview audit critique criticize criticise hunt proofread scrutinize scrutinise
        poke attack""",
    BUILD: """implement reimplement fix refactor add edit modify change update patch migrate port rename
        remove delete replace rewrite scaffold repair apply upgrade bump wire integrate optimize optimise
        simplify develop install configure insert append move revert rebase commit document polish extend
        eliminate restructure harden clean revise remediate codemod deprecate improve instrument""",
    SWEEP: """find search explore research locate discover gather survey scan sweep scout map trace summarize
        summarise understand explain describe browse crawl skim look lookup catalog catalogue mine learn
        track digest outline walk follow navigate query consult""",
    COLLECT: """extract list count enumerate collect fetch grep glob parse reformat format convert dedupe
        dedup deduplicate tally tabulate download retrieve scrape classify categorize categorise normalize
        normalise transcribe inventory measure print dump echo sort pull ingest harvest capture
        tag label""",
    CHECK: """check determine compare ensure test select resolve merge combine aggregate reproduce consider
        figure filter reduce reason correct""",
    WRITE: "write create generate produce draft build compose prepare make author assemble compile",
    STUDY: "analyze analyse investigate examine inspect study identify detect probe dig",
    STEP: """read run execute open load get show return report give tell provide flag spot surface use
        point note say answer reply respond output save persist name sketch lay turn""",
}

# Roles, and nouns for a kind of work, that no ending makes from the verbs above.
_NAMES = {
    VERIFY: """verification judgment judgement verdict verdicts refutation confirmation skeptic sceptic
        skeptics sceptics adversary jury juror panel arbiter gate gatekeeper tribunal consensus""",
    DECIDE: """decision decisions synthesis assessment diagnosis strategy strategist architecture advisor
        adviser advice oracle council final conclusion recommendation recommendations approval proposal
        proposals tradeoff tradeoffs rootcause rca postmortem controller foreman manager lead chair expert
        consultant advocate tournament winner opinion feasibility qa acceptance spec roadmap tiebreak
        tiebreaker comparison decomposition hypothesis hypotheses approach reflect reflection eval ideation
        feedback""",
    REVIEW: "critic critics adversarial bughunt",
    BUILD: "dev coder programmer engineer impl cleanup codegen hotfix bugfix",
    SWEEP: "discovery recon reconnaissance summary librarian historian guide overview finder",
    COLLECT: "census classification conversion",
    STUDY: "analysis analyst context dive",
}


def _forms(verb: str) -> tuple[str, ...]:
    """More forms than English has; the spare ones never match."""
    stem = verb.removesuffix("e")
    doubled = verb + verb[-1]
    plain = (stem + "ing", stem + "er", stem + "ers", stem + "or", stem + "ors", stem + "ion", stem + "ation")
    return (*plain, doubled + "ing", doubled + "er", verb[:-1] + "ier", verb[:-1] + "iers", verb + "s")


VERBS = {verb: Sign(kind, verb) for kind, verbs in _VERBS.items() for verb in verbs.split()}
NAMES = {form: sign for verb, sign in VERBS.items() for form in _forms(verb)}
NAMES |= VERBS
NAMES |= {name: Sign(kind, name) for kind, names in _NAMES.items() for name in names.split()}
for _lookalike in ("portion", "porter", "mapper", "editor", "edition", "motion", "notion", "user", "users"):
    NAMES.pop(_lookalike, None)

# Spelled as two words, read as one.
COMPOUNDS = {
    ("red", "team"): "redteam",
    ("root", "cause"): "rootcause",
    ("sign", "off"): "signoff",
    ("trade", "off"): "tradeoff",
    ("trade", "offs"): "tradeoffs",
    ("cross", "check"): "crosscheck",
    ("fact", "check"): "factcheck",
    ("double", "check"): "doublecheck",
    ("sanity", "check"): "sanitycheck",
    ("spot", "check"): "spotcheck",
    ("cross", "examine"): "crosscheck",
    ("pen", "test"): "pentest",
    ("stress", "test"): "challenge",
    ("post", "mortem"): "postmortem",
    ("go", "no"): "verdict",
    ("code", "review"): "review",
    ("second", "guess"): "challenge",
    ("de", "duplicate"): "dedupe",
    ("re", "review"): "review",
    ("re", "check"): "recheck",
    ("re", "verify"): "verify",
    ("re", "evaluate"): "evaluate",
}
VERBS |= {"-".join(pair): VERBS[word] for pair, word in COMPOUNDS.items() if word in VERBS}
