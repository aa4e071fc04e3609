// The client sends a new effort only with new input, and a tool's result is none. These hooks make some.
let due // { text, interactive }
let afterStop

export function nudge(text, interactive) {
  due = text ? { text, interactive } : undefined
}

export function registerNudge(on) {
  // In a terminal the turn stops, and a prompt starts the next.
  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e)
    if (!due?.interactive || e.agent_id !== undefined) return result
    afterStop = result?.preventContinuation ? undefined : due
    due = undefined
    return afterStop ? { ...result, preventContinuation: true, stopReason: 'effortwise is changing the effort' } : result
  })

  on('turn.complete', async ($, e, next) => {
    const result = await next(e)
    if (e.agentId !== undefined) return result
    if (afterStop?.interactive) $.prompt.submit({ text: afterStop.text }).catch(() => $.ui.log('Send any message to carry on.'))
    due = afterStop = undefined
    return result
  })

  // A program would take a stopped turn for the end of the work. So there a step ends with no request, and its stop is refused.
  on('turn.step', { turnId: /./ }, async function* ($, e, next) {
    if (!due || due.interactive || e.agentId !== undefined) return yield* next(e)
    const answer = 'Changing the reasoning effort.'
    afterStop = due
    due = undefined
    yield { kind: 'text', index: 0, text: answer }
    yield { kind: 'stop', stopReason: 'end_turn', usage: null }
    return { turnId: e.turnId, index: e.index, answer, toolUses: [], stopReason: 'end_turn', usage: null }
  })

  on('classic.Stop', ($, e, next) => {
    if (!afterStop || afterStop.interactive) return next(e)
    const block = afterStop.text
    afterStop = undefined
    return { block }
  })
}
