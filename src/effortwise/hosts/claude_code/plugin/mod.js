// A courier between Claude Code and the Python engine. It reports events and applies answers; no policy lives here.
import { ENGINE } from './command.js'

const DEADLINE_MS = 1500
const REST_MS = 30000
const PROMPT_OPENING = 4000
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max']
const MAIN = 'main'

let engine
let lastId = 0
let timeouts = 0
let restsUntil = 0
let hasWarned = false
const callEfforts = new Map() // tool_use_id -> the Agent call's own effort, which agent.spawn does not carry
const lastSteps = new Map() // agent id -> the host's own pair at that loop's latest step
const definedByFlag = new Set() // agents from --agents or an SDK, which hide a file of the same name
const memory = new Map()
const routes = new Map() // agent id -> the engine's answer for it

function start($) {
  engine ??= { opening: $.process.open({ argv: ENGINE }), answers: new Map(), buffer: '', reading: undefined }
  return engine
}

function stop($, child) {
  if (engine === child) engine = undefined
  child.opening.then(({ token }) => $.process.close({ token })).catch(() => {})
}

// A value that the client would refuse must not reach it: that would fail the job.
function isWellFormed({ id, say, model, deny, text, steps }) {
  const texts = [model, deny, text, steps?.model].every((one) => one === undefined || (typeof one === 'string' && one))
  return Number.isInteger(id) && Array.isArray(say) && texts && [undefined, ...EFFORTS].includes(steps?.effort)
}

async function readPiece($, child, token) {
  const piece = await $.process.read({ token })
  if (piece.exit) throw new Error('it stopped')
  if (piece.stream === 'stdout') {
    const lines = (child.buffer + piece.text).split('\n')
    child.buffer = lines.pop()
    for (const answer of lines.map((line) => JSON.parse(line))) {
      if (!isWellFormed(answer)) throw new Error('it answered nonsense')
      child.answers.set(answer.id, answer)
    }
  }
  child.reading = undefined
}

async function exchange($, child, message) {
  const id = ++lastId
  const { token } = await child.opening
  const sent = $.process.send({ token, text: JSON.stringify({ ...message, id }) + '\n' })
  while (!child.answers.has(id)) await Promise.all([sent, (child.reading ??= readPiece($, child, token))])
  const answer = child.answers.get(id)
  child.answers.delete(id)
  return answer
}

// An engine that died while idle shows only at the next message, which a new one then takes.
async function exchangeOrRestart($, message, attempt) {
  const wasRunning = engine !== undefined
  try {
    return await exchange($, (attempt.child = start($)), message)
  } catch (error) {
    if (!wasRunning || attempt.isOver || attempt.child.isHung) throw error
    stop($, attempt.child)
    return await exchange($, (attempt.child = start($)), message)
  }
}

// The engine's answer, or undefined. It never throws, and the client does not time out a read, so this does.
async function ask($, message) {
  if (Date.now() < restsUntil) return undefined
  const attempt = {}
  const timer = new AbortController()
  try {
    const answer = await Promise.race([
      exchangeOrRestart($, message, attempt),
      $.clock.sleep(DEADLINE_MS, { signal: timer.signal }),
    ])
    if (answer === undefined) {
      if (!attempt.child.isHung && ++timeouts > 1) restsUntil = Date.now() + REST_MS
      attempt.child.isHung = true
      throw new Error('it did not answer in time')
    }
    timeouts = 0
    show($, answer)
    return answer
  } catch (error) {
    if (attempt.child) stop($, attempt.child)
    if (!hasWarned) $.ui.log(`The engine failed (${error?.message}), so jobs run unchanged. Run "effortwise doctor".`)
    hasWarned = true
    return undefined
  } finally {
    attempt.isOver = true
    timer.abort()
  }
}

function show($, answer) {
  for (const line of answer.say) $.ui.log(line)
  if (answer.status) $.ui.status(answer.status)
}

// Each call to the client costs a spawn a round trip, so its answer is kept until the turn or a setting changes.
function remembered(key, call) {
  if (!memory.has(key)) memory.set(key, call().catch((error) => (memory.delete(key), Promise.reject(error))))
  return memory.get(key)
}

function sessionFacts($) {
  return remembered('session', () => readSessionFacts($))
}

async function readSessionFacts($) {
  const [id, root, info, all] = await Promise.all([$.session.id(), $.session.root(), $.session.info(), $.settings.read()])
  const { env, ...settings } = all // `env` can hold keys, and the engine has its other variables already
  return { id, root, transcript: info.transcriptPath, settings }
}

// Permission rules can come from flags that no settings file shows, so the client checks a model that the engine picks.
async function askForAllowedModel($, message, call) {
  const refused = []
  for (;;) {
    const answer = await ask($, { ...message, refused })
    const model = answer?.check
    if (model === undefined) return answer
    if (refused.includes(model)) return undefined
    const input = { ...call, model }
    const check = await remembered(`${call.subagent_type} on ${model}`, () => $.tool.check({ tool: 'Agent', input }))
    if (check.decision === 'allow' || (check.decision === 'ask' && !check.rule?.includes('(model'))) return answer
    refused.push(model)
  }
}

// Only now is the choice final and the agent's id known, so this is when the engine logs and shows it.
function reportStart($, answer, agentId) {
  return answer.ticket && !answer.waits ? ask($, { event: 'started', ticket: answer.ticket, agentId }) : undefined
}

async function routeAtFirstStep($, e, route) {
  const listed = (await $.agent.list()).find((agent) => agent.id === e.agentId)
  const message = {
    event: 'step',
    session: await sessionFacts($),
    step: e,
    ticket: route?.ticket,
    listed: listed && { type: listed.type, effort: listed.effort },
  }
  const answer = (await askForAllowedModel($, message, route?.call ?? { description: '', prompt: '' })) ?? {}
  await reportStart($, answer, e.agentId)
  return answer
}

// An agent that has started cannot be denied, so the reason becomes its reply and no request is made.
function* refusal({ turnId, index }, reason) {
  yield { kind: 'text', index: 0, text: reason }
  yield { kind: 'stop', stopReason: 'end_turn', usage: null }
  return { turnId, index, answer: reason, toolUses: [], stopReason: 'end_turn', usage: null }
}

export const register = (on) => {
  on('session.start', async ($, e, next) => {
    start($).opening.catch(() => {})
    await $.command.register({
      name: 'effortwise',
      description: 'Show the model policy, the latest decisions and why',
      immediate: true,
    })
    return next(e)
  })

  on('agent.offer', { source: 'flagSettings' }, ($, e, next) => {
    definedByFlag.add(e.agent)
    return next(e)
  })

  on('classic.ConfigChange', async ($, e, next) => {
    const result = await next(e)
    memory.clear()
    return result
  })

  on('command.run', { command: 'effortwise' }, async ($, e) => {
    const answer = await ask($, { event: 'report', session: await readSessionFacts($) })
    return { text: answer?.text ?? 'The engine is not answering. Run "effortwise doctor".', isTextDisplayOnly: true }
  })

  on('tool.call', { tool: 'Agent' }, async ($, e, next) => {
    callEfforts.set(e.tool_use_id, e.effort)
    try {
      return await next(e)
    } finally {
      callEfforts.delete(e.tool_use_id)
    }
  })

  on('agent.spawn', async ($, e, next) => {
    if (e.resume) return next(e)
    const call = { description: e.description, prompt: e.prompt.slice(0, PROMPT_OPENING), subagent_type: e.subagentType }
    const message = {
      event: 'spawn',
      session: await sessionFacts($),
      spawn: { ...e, prompt: call.prompt, effort: callEfforts.get(e.tool_use_id), byFlag: definedByFlag.has(e.subagentType) },
      parentStep: lastSteps.get(e.parentAgentId ?? MAIN),
    }
    const answer = (await askForAllowedModel($, message, call)) ?? {}
    if (answer.deny) return { deny: answer.deny }
    const started = await next(answer.model ? { ...e, model: answer.model } : e)
    if (started.agentId) routes.set(started.agentId, { ...answer, call: answer.waits ? call : undefined })
    await reportStart($, answer, started.agentId)
    return started
  })

  on('prompt.attachment', { type: 'model' }, async ($, e, next) => {
    const route = routes.get(e.agentId)
    if (!route?.waits) return next(e)
    const answer = await askForAllowedModel($, { event: 'naming', ticket: route.ticket, agentId: e.agentId }, route.call)
    return answer?.text ? { text: answer.text } : next(e)
  })

  on('turn.step', async function* ($, e, next) {
    lastSteps.set(e.agentId ?? MAIN, { model: e.model, effort: e.effort })
    if (e.agentId === undefined && e.index === 0) memory.clear()
    if (e.agentId === undefined) return yield* next(e)
    let route = routes.get(e.agentId)
    if (route === undefined || route.waits) routes.set(e.agentId, (route = await routeAtFirstStep($, e, route)))
    if (route.deny) return yield* refusal(e, route.deny)
    const result = yield* next({ ...e, model: route.steps?.model ?? e.model, effort: route.steps?.effort ?? e.effort })
    if (result.usage) await ask($, { event: 'used', session: await sessionFacts($), agentId: e.agentId, usage: result.usage })
    return result
  })
}
