"""The words around the verbs: grammar, subject matter, and the marks of a judgement."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# "." ends a sentence, a line or a heading; "," is any lesser break.
JOINERS = _words(", - and or but then also plus")
FILLERS = _words(
    """please first next finally now just only simply merely again instead kindly additionally afterwards
    lastly must always ever even yet"""
)
NEGATORS = _words("not dont never no without avoid cannot cant wont neednt shouldnt mustnt nor")
MERELY = _words("just only merely simply")
PROVISOS = _words("unless until without before except")
# "To verify" after one of these says what some code does, not what the job is.
NOT_A_PURPOSE = _words("how used uses where when calls call related references reference way ways able")
ASSIGNING = _words("you is sure")
OBJECTS = _words(
    """the a an each every all any this that these those it them its their your my our which whether if how
    what why one both between among out up on against x"""
)
PREPOSITIONS = _words("for of in on with to who that whose at from about into across under by")
QUESTIONS = _words("where what how which who when")
YES_NO = _words("is are does do can could would will should did was has")

# As common as nouns as they are as verbs: "design patterns", "rate limits", "change history".
ALSO_NOUNS = _words(
    """plan scope design architect rank score grade rate estimate attack exploit review audit challenge vote
    debug triage change update patch port commit document install clean move fix map list count format
    test build draft author search track measure print pull filter merge reason correct figure wire
    instrument upgrade delete insert edit add remove accept reject split partition tag label name"""
)
# After a word of ours, these make it subject matter: "the verify function", "bug reports".
THINGS = _words(
    """function functions method methods class classes module modules file files folder directory command
    commands endpoint endpoints handler handlers helper helpers comments comment log logs logging logic
    pattern patterns docs doc documents documentation tracker report reports number numbers id ids template
    templates config configuration settings flag flags limit limits limiting limiter history messages system
    tokens hook hooks middleware schema mode flow calls callers usage usages headers policy threads titles
    label labels scripts fix fixes field fields groups"""
)

DEFECTS = _words(
    """bug bugs defect defects flaw flaws problems mistake mistakes smell smells weakness weaknesses
    regressions inconsistencies violations gaps risks leak leaks race races deadlock deadlocks pitfalls holes
    antipatterns anti-patterns vulnerability vulnerabilities vulns issues bottlenecks contradictions
    discrepancies inaccuracies oversights concerns correctness injection xss csrf ssrf exploits
    misconfigurations opportunities mismatch mismatches problem typos edge inefficiencies improvements
    duplication errors bypasses off-by-one"""
)
# Before "issues", these mean a tracker's.
TRACKED = _words("github gitlab jira linear open closed recent sentry known reported upstream")
SECURITY = _words(
    """security secure securely insecure vulnerability vulnerabilities vulnerable vuln vulns injection xss
    csrf ssrf sqli rce idor owasp cve cves cwe exploit exploits exploitable attacker attackers threat threats
    secrets credentials authz authn authorization authorisation bypass bypasses privilege traversal crypto
    cryptography cryptographic appsec infosec sec sast pentest unsanitized unsanitised hardcoded
    security-focused security-sensitive security-relevant"""
)
# A question about one of these asks for a judgement: "is it safe?"
QUALITIES = _words(
    """safe unsafe safely correct incorrect right wrong sound valid invalid ready secure insecure vulnerable
    exploitable acceptable adequate sufficient appropriate reasonable justified worth worthwhile feasible
    viable risky ok okay fine good bad better best worse true real genuine accurate legitimate legit broken
    thread-safe backward-compatible compliant robust preferable mergeable production-ready sensible flawed
    wise buggy suspicious complete consistent stronger strongest weaker reachable met"""
)
COPULAS = _words("is are be its isnt arent was were looks look seems seem whats theyre thats")
AFTER_A_QUALITY = _words(". , to or and for enough under given with in before here against when")
ASKING = _words("whether if which")
PERFORMS = _words(
    """correctly properly holds hold satisfies satisfy meets meet should violates breaks break best better
    match matches"""
)
JUDGEMENTS = _words(
    """verdict verdicts recommendation recommendations tradeoff tradeoffs trade-off trade-offs pros rootcause
    root-cause culprit opinion judgement judgment go-no-go lgtm thoughts"""
)
FAILURES = _words(
    """fail fails failed failing failure failures crash crashes crashed crashing hang hangs hanging broken
    breaks broke flaky flakes flake slow slower leak leaks leaking bug regression outage incident deadlock
    deadlocks wrong error timeout timeouts panic panics segfault intermittent intermittently corruption"""
)
TROUBLE = _words("bug failing fails crash crashes crashing hangs flaky broken regression outage unexpectedly")
CAUSES = _words("why cause causes caused causing")
ALARMS = _words(
    """wrong suspicious risky riskiest unsafe incorrect incorrectly buggy exploitable vulnerable violated
    concerning problematic questionable missed overlooked implications positives go/no-go critically causing
    dangerous fragile misleading"""
)
CHOICES = _words("way approach option fit choice one idea design library tool solution strategy candidate")
# Pairs of words that ask for a judgement, though neither does alone.
PHRASES = {
    "pass": _words("or"),
    "true": _words("or"),
    "yes": _words("or"),
    "looks": _words("off odd"),
    "critical": _words("look eye"),
    "sanity": _words("check"),
    "double": _words("check"),
    "fact": _words("check"),
    "root": _words("cause causes"),
    "come": _words("up"),
    "weigh": _words("in"),
    "could": _words("improve simplify break"),
    "your": _words("take view call assessment evaluation analysis conclusion"),
    "make": _words("sense"),
    "makes": _words("sense"),
    "next": _words("steps"),
    "likely": _words("cause causes culprit"),
    "most": _words("promising"),
    "false": _words("positive"),
    "top": _words("pick choice"),
    "thumbs": _words("up"),
    "implementation": _words("steps order"),
    "evidence": _words("supports"),
    "you": _words("think agree believe"),
}
INVITING = _words("me us determine say state conclude out explain investigate analyze analyse identify")
EXAMINATIONS = _words("review audit critique assessment evaluation verification diagnosis")
ANNOUNCING = _words("a an this your do perform conduct")
PEOPLE = _words("we i you")

# What a writer is asked for, when that is a decision or a change.
CONCLUSIONS = _words(
    """plan report verdict recommendation recommendations proposal design strategy assessment review answer
    brief synthesis decision conclusion roadmap spec specification architecture summary analysis critique
    evaluation ranking memo adr rfc approach call judgement judgment postmortem approaches options ideas
    results sure case checklist"""
)
FINDINGS = _words("findings reviews verdicts results reports votes")
ARTEFACTS = _words(
    """test tests code function functions class module modules file files component components script scripts
    endpoint endpoints docs documentation docstrings readme changelog migration migrations feature package
    command commands handler cli api page fixture fixtures types implementation patch fix helper parser
    service config comments branch pr commit"""
)
LISTINGS = _words("list inventory table catalog catalogue index map")
OUTPUTS = _words("output stdout exit count counts names paths contents number")
COMMANDS = _words(
    """command commands shell bash script exactly git gh npm pnpm npx node python python3 pytest cargo ls curl
    tests suite linter lint typecheck build"""
)
CONTENTS = _words("json jsonl yaml markdown text content contents line lines string section entry message")
# An errand hands back what it was given, or what a tool printed.
LITERAL = _words("verbatim stdout raw output json exit unchanged unmodified exactly shell list paths sha")
ON_DISK = _words("files paths folders directories packages issues")
# With one of these, there is more to do than to hand something back.
DISCRETION = _words("should order plan best which need needs relevant important worth priority affected")
# These stages often open with a listing.
INTAKE = _words("scope triage")
# These name a verifier, but as often a step that only runs a tool.
CHECKPOINTS = _words("gate check")
# What a verifier is given. To check on anything else may be only to look it up.
CLAIMS = _words(
    """claim claims finding findings fix fixes fixed change changes diff patch pr implementation result results
    hypothesis theory assumption assumptions work works answer it them each every all nothing no that this"""
)
# To check one of these is to judge it, whatever the steps.
AT_ISSUE = (CLAIMS - {"all", "each", "every"}) | DEFECTS | QUALITIES | PERFORMS | ASKING | FINDINGS | FAILURES
AT_ISSUE |= _words("against quality accuracy safety completeness consistency compliance coverage validity")
# What a job hands back when it decides: "give a score", "outline an approach", "name the winner".
DEVISED = _words("plan approach design strategy roadmap proposal score rating ranking grade decision")
SETTLED = _words("winner cause approved threats")
DELIVERING = _words(
    "return give provide output report answer name identify outline sketch lay track turn combine merge map"
)
SPLITTING = _words("partition split divide")
# To split one of these is to plan. To split a file or a list is not.
UNDERTAKINGS = _words(
    "task tasks work goal question problem feature request project topic epic subtasks steps milestones angles"
)
SUMMING_UP = _words("summarize summarise summary digest explain describe outline")
# As a label's last word, these are the job and not its subject: "search results review".
LAST_WORDS = _words("review audit check verdict assessment judge critique synthesis decision diagnosis")
# Decide in a phase or a label, though a prompt uses them for anything.
DECIDING_TITLES = _words("report answer respond")
JUDGING = _words("decide decision triage evaluate assess score grade redteam attack adversarial reproduce")
# A builder tries its own work; that does not make it a verifier.
SELF_CHECKS = _words("verify validate confirm check ensure test doublecheck resolve merge reproduce think")

# A reviewer does these as a matter of course, and the verifier after it has the last word.
REVIEWING = _words(
    """evaluate assess check ensure determine compare consider suggest propose recommend rate rank score grade
    prioritize prioritise think estimate reason question expert architect architecture"""
)
# After a search verb, these only sort or annotate what was found...
SORTING = _words("rank rate score grade assess pick choose select estimate prioritize prioritise")
# ...when they are about one of these.
SORT_KEYS = _words(
    """relevance relevant source sources credibility severity category categories confidence recency recent
    date size count frequency official primary over results"""
)
JUDGED = _words("or it them each finding findings claim claims change changes pr patch")
EXISTENCE = _words("exist exists there any already has have uses use used supports contains present defined")
# Named in a search, these are what it is about: "map:architecture", "read:plan".
TOPICS = _words(
    """architecture validation spec strategy approach decisions design plan plans reviews patterns tests
    config configuration migration migrations integration implementation changes updates commits"""
)
# These change a plan or a report as readily as code.
REVISING = _words("apply revise update improve rewrite polish document extend change")
# In a search's later steps, only these mean that files change: "add a note on each" does not.
EDITING = _words(
    """implement fix refactor edit modify patch migrate rename remove delete replace rewrite repair update
    apply"""
)
INSPECTING = _words("scan sweep inspect examine analyze analyse probe look")
PROPOSED = _words("diff pr patch proposal draft plan solution")

# These decide unless the job is plainly mechanical: "Merge" may join two lists or two opinions.
WEAK = _words("resolve merge combine aggregate filter reduce test determine figure spec feedback approach")
# A finder adds these to what it finds, and the verifier after it has the last word.
ANNOTATING = _words("suggest estimate rate prioritize prioritise think check")
SIFTING = _words("verify confirm validate recheck doublecheck crosscheck prove")
# "Follow the instructions in steps.md" says nothing of the work.
HEEDING = _words("follow consult fetch")
INSTRUCTIONS = _words(
    """instructions instruction steps workflow skill process procedure protocol playbook runbook rules guidelines
    conventions checklist plan spec prompt task brief"""
)
HUNTING = _words("find look check spot identify search scan flag")
ANALYSING = _words("analyze analyse analysis analyst investigate examine inspect")
JOB_TITLES = _words("dev develop engineer coder programmer")

# Common in English and in no other language.
ENGLISH = _words(
    """the and that this these those with from into you your it its are be not each every all any which what
    where how when who why whether there their them they have has does should would can could about only
    then than but or if by our my some here around out up please thing things something everything files
    work task job hello"""
)
# English too, but each alone may be another language's.
SHARED = _words("for in of to on")
FOREIGN = _words(
    """der das und ist nicht ein eine einen dem ob oder mit von zu auf sie sind wird alle bitte diese
    le les des une est et dans pour que qui sur pas avec cette ce du au aux sont tous
    el los las una es por para con del si como esta este esto todos cual
    il che di della gli sono questo questa nel uma um nao da dos se seu
    het een en van niet dat zijn voor deze naar och att det som inte og ikke til av
    czy nie jest oraz dla ve bir bu ile icin yang dan ini itu apakah untuk dengan ja onko ei
    je na za ili pentru este sau az hogy kama kwa ang mga
    pruefe bewerte bewerten entscheide beurteile analysiere verifica verificar verifique verifiez
    revisa revisar revisione evalua evaluar evalue evaluez avalie avaliar decida decidir decidi valuta
    controlla controleer beoordeel beslis ocen sprawdz granska tarkista periksa tinjau incele
    sicherheit seguridad seguranca sicurezza securite"""
)
