// A courier between Claude Code and the Python engine. It reports events and applies answers; no policy lives here.
import { mainStep, registerBoundaries } from './boundaries.js'
import { ask, flush, reportStart, start } from './engine.js'
import { forget, remembered, sessionFacts } from './facts.js'
import { judge } from './judging.js'
import { afterResponse, latestReading } from './usage.js'

const PROMPT_OPENING = 4000
const MAIN = 'main'

const callEfforts = new Map() // tool_use_id -> the Agent call's own effort, which agent.spawn does not carry
const lastSteps = new Map() // agent id -> the host's own pair at that loop's latest step
const definedByFlag = new Set() // agents from --agents or an SDK, which hide a file of the same name
const routes = new Map() // agent id -> the engine's answer for it

// Permission rules can come from flags that no settings file shows, so the client checks a model that the engine picks.
async function askForAllowedModel($, message, call) {
  const refused = []
  for (;;) {
    const answer = await ask($, { ...message, refused, reading: await latestReading() })
    if (answer?.judge && !('judgement' in message)) {
      message = { ...message, judgement: await judge($, answer.judge) }
      continue
    }
    const model = answer?.check
    if (model === undefined) return answer && { ...answer, judgement: message.judgement }
    if (refused.includes(model)) return undefined
    const input = { ...call, model }
    const check = await remembered(`${call.subagent_type} on ${model}`, () => $.tool.check({ tool: 'Agent', input }))
    if (check.decision === 'allow' || (check.decision === 'ask' && !check.rule?.includes('(model'))) {
      return { ...answer, judgement: message.judgement }
    }
    refused.push(model)
  }
}

// A job is shown to a classifier once.
function judged(route) {
  return route?.judgement === undefined ? {} : { judgement: route.judgement }
}

async function routeAtFirstStep($, e, route) {
  const listed = (await $.agent.list()).find((agent) => agent.id === e.agentId)
  const message = {
    event: 'step',
    session: await sessionFacts($),
    step: e,
    ticket: route?.ticket,
    ...judged(route),
    listed: listed && { type: listed.type, effort: listed.effort },
  }
  const answer = (await askForAllowedModel($, message, route?.call ?? { description: '', prompt: '' })) ?? {}
  if (answer.ticket) reportStart($, answer.ticket, e.agentId)
  return answer
}

function* replyWithoutRequest({ turnId, index }, text) {
  yield { kind: 'text', index: 0, text }
  yield { kind: 'stop', stopReason: 'end_turn', usage: null }
  return { turnId, index, answer: text, toolUses: [], stopReason: 'end_turn', usage: null }
}

export const register = (on) => {
  registerBoundaries(on)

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
    forget()
    return result
  })

  on('command.run', { command: 'effortwise' }, async ($, e) => {
    forget()
    const answer = await ask($, { event: 'report', session: await sessionFacts($), reading: await latestReading() })
    return { text: answer?.text ?? 'The engine is not answering. Run "effortwise doctor".', isTextDisplayOnly: true }
  })

  on('tool.call', { tool: 'Agent', effort: /./ }, async ($, e, next) => {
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
    if (answer.ticket && !answer.waits) reportStart($, answer.ticket, started.agentId)
    return started
  })

  on('prompt.attachment', { type: 'model' }, async ($, e, next) => {
    const route = routes.get(e.agentId)
    if (!route?.waits) return next(e)
    const answer = await askForAllowedModel($, { event: 'naming', ticket: route.ticket, agentId: e.agentId, ...judged(route) }, route.call)
    route.judgement = answer?.judgement
    return answer?.text ? { text: answer.text } : next(e)
  })

  on('turn.step', async function* ($, e, next) {
    lastSteps.set(e.agentId ?? MAIN, { model: e.model, effort: e.effort })
    if (e.agentId === undefined && e.index === 0) forget()
    let route = e.agentId === undefined ? { steps: await mainStep($, e) } : routes.get(e.agentId)
    if (route === undefined || route.waits) routes.set(e.agentId, (route = await routeAtFirstStep($, e, route)))
    // An agent that has started cannot be denied, so the reason becomes its reply.
    if (route.deny) {
      await flush($)
      return yield* replyWithoutRequest(e, route.deny)
    }
    const result = yield* next({ ...e, model: route.steps?.model ?? e.model, effort: route.steps?.effort ?? e.effort })
    await (result.usage ? afterResponse($, e, result).catch(() => {}) : flush($))
    return result
  })
}
