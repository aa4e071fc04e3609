// The client sends a new effort only with new input, and a tool's result is none. So the turn stops, and a prompt
// starts the next. Only in a terminal: a program would take a stopped turn for the end of the work.
let due
let afterStop

export function nudge(text, interactive) {
  due = interactive ? text : undefined
}

export function registerNudge(on) {
  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e)
    if (!due || e.agent_id !== undefined) return result
    afterStop = result?.preventContinuation ? undefined : due
    due = undefined
    return afterStop ? { ...result, preventContinuation: true, stopReason: 'effortwise is changing the effort' } : result
  })

  on('turn.complete', async ($, e, next) => {
    const result = await next(e)
    if (e.agentId !== undefined) return result
    if (afterStop) $.prompt.submit({ text: afterStop }).catch(() => $.ui.log('Send any message to carry on.'))
    due = afterStop = undefined
    return result
  })
}
