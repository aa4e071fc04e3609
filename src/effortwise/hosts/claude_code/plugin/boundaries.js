// Plan boundaries on the main thread: tells the engine what happened, and applies the pair that it answers.
import { ask } from './engine.js'
import { forget, sessionFacts } from './facts.js'
import { judge } from './judging.js'
import { nudge, registerNudge } from './nudge.js'
import { tellCold } from './usage.js'

const SETTLE_MS = 500

// Only a command's output tells a choice from a dismissed picker, and choosing the host's own value raises no event.
const SET_BY_HAND = { effort: /stdout>[^<]*?(Set effort level|Effort level set)/, model: /stdout>[^<]*?Set model to/ }

let isFollowing = false // a session that has neither planned nor been resumed costs the engine nothing
let isStale = false // whether `steps` may have changed
let isResumed = false // or branched, and has made no request since
let steps = {}
let host // the host's own pair at the latest step
let task // the turn's prompt
let ultrathink = false
let unapprovedPlan
let clearedPlan

async function isPlanning($) {
  return (await $.state.get({ plugin: 'engine', key: 'mode' })).value === 'plan'
}

async function tell($, kind, details = {}, sessionId = undefined) {
  isFollowing = true
  forget()
  const [facts, planning] = await Promise.all([sessionFacts($), isPlanning($)])
  const message = { event: 'boundary', kind, session: { ...facts, id: sessionId ?? facts.id }, planning, ultrathink, ...details }
  if (isResumed) message.setting = (await $.config.list()).find((row) => row.key === 'model')?.value
  let answer = await ask($, message)
  if (answer?.judge) answer = await ask($, { ...message, judgement: await judge($, answer.judge) })
  if (kind !== 'step') isStale = true
  return answer ?? {}
}

async function circumstances($) {
  return { step: host, task, cache: (await $.session.usage()).promptCache }
}

async function approve($, plan) {
  const answer = await tell($, 'approved', { ...(await circumstances($)), plan, interactive: await isInteractive($) })
  if (!answer.question) return answer
  const reply = await $.ui.ask(answer.question, { options: answer.options, header: 'effortwise' }).catch(() => undefined)
  return tell($, 'answered', { reply, running: answer.running })
}

async function isInteractive($) {
  return (await $.session.surfaces()).length > 0
}

function succeeded(e, result) {
  return e.agentId === undefined && !result.isError && result.deny === undefined
}

async function setByHand($, field) {
  if (isFollowing || (await isPlanning($))) await tell($, 'by-hand', { field })
}

async function stepsFor($, e) {
  const hasMoved = e.model !== host?.model || e.effort !== host?.effort
  host = { model: e.model, effort: e.effort, index: e.index }
  if (e.index === 0) isStale = isFollowing || (await isPlanning($))
  if (!isFollowing && !isStale) return {}
  if (!isStale && !hasMoved) return steps
  const plan = clearedPlan
  clearedPlan = undefined
  if (plan !== undefined) await approve($, plan)
  isStale = false
  const answer = await tell($, 'step', await circumstances($))
  isResumed = false
  return answer.steps ?? {}
}

// A resume is announced before the client has taken the session's id and model, or drawn its history.
async function afterResume($, e) {
  if (!isResumed) return
  const model = await $.session.model()
  await tell($, 'resumed', { model })
  if (e.prompt_cache_likely_expired) await tellCold($, e.context_tokens, undefined, model)
}

export async function mainStep($, e) {
  return (steps = await stepsFor($, e).catch(() => ({})))
}

export function registerBoundaries(on) {
  registerNudge(on)

  on('state.set', { plugin: 'engine', key: 'mode' }, async ($, e, next) => {
    if (e.value === 'plan' || e.previous === 'plan') await tell($, 'mode').catch(() => {})
    return next(e)
  })

  on('classic.SessionStart', { source: ['resume', 'fork', 'clear'] }, async ($, e, next) => {
    // At a resume $.session.id() still names the session before.
    isResumed = e.source !== 'clear'
    const how = { continues: e.source === 'fork', resumes: e.source === 'resume' }
    if (isFollowing || isResumed) await tell($, 'opened', how, e.session_id).catch(() => {})
    if (isResumed) $.clock.after(SETTLE_MS, () => afterResume($, e).catch(() => {}))
    return next(e)
  })

  on('session.append', { door: 'command' }, async ($, e, next) => {
    const row = JSON.stringify(e.message.content)
    const field = Object.keys(SET_BY_HAND).find((name) => SET_BY_HAND[name].test(row))
    if (field && e.agentId === undefined) await setByHand($, field).catch(() => {})
    return next(e)
  })

  on('classic.PostModelSwitch', { source: ['command', 'picker', 'sdk'] }, async ($, e, next) => {
    await setByHand($, 'model').catch(() => {})
    return next(e)
  })

  // Only the person's own words may go to a classifier, and a subagent's report is submitted as a prompt too.
  on('prompt.submit', { origin: { kind: ['composer', 'bridge', 'sdk'] } }, async ($, e, next) => {
    task = e.text
    unapprovedPlan = undefined
    ultrathink = /\bultrathink\b/i.test(e.text)
    if (ultrathink) await setByHand($, 'effort').catch(() => {})
    return next(e)
  })

  // Approving with a cleared context rejects the tool call, and starts a session with the plan as its prompt.
  on('turn.start', { text: /^Implement the following plan/ }, ($, e, next) => {
    if (e.agentId === undefined) [clearedPlan, unapprovedPlan] = [unapprovedPlan, undefined]
    return next(e)
  })

  on('tool.call', { tool: 'EnterPlanMode' }, async ($, e, next) => {
    const result = await next(e)
    if (succeeded(e, result)) nudge((await tell($, 'entered', await circumstances($))).nudge, await isInteractive($))
    return result
  })

  on('tool.call', { tool: 'ExitPlanMode' }, async ($, e, next) => {
    if (e.agentId === undefined) unapprovedPlan = e.plan ?? ''
    const result = await next(e)
    if (!succeeded(e, result)) return result
    unapprovedPlan = undefined
    const answer = await approve($, result.result?.plan ?? e.plan).catch(() => ({}))
    nudge(answer.nudge, await isInteractive($))
    return result
  })
}
