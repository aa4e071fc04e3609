// Carries a request to the engine's classifiers, and calls the session's own model when the engine asks for that.
import { ask } from './engine.js'

// The engine keeps the classifiers' deadline itself. Only an answer this much later means that it hangs.
const GRACE_MS = 4000

// A judgement, or null. It never throws.
export async function judge($, request) {
  try {
    const message = { ...request, event: 'classify' }
    let answer = await ask($, message, request.deadlineMs + GRACE_MS)
    if (answer?.prompts) {
      const result = await labelsInTime($, answer)
      answer = await ask($, { ...message, labels: {}, ...result, ends: answer.ends }, request.deadlineMs + GRACE_MS)
    }
    return answer?.judgement ?? null
  } catch {
    return null
  }
}

async function labelsInTime($, { prompts, options, waitMs }) {
  if (waitMs <= 0) return { failure: 'timeout' }
  const timer = new AbortController()
  const calls = Object.entries(prompts).map(async ([name, { text, labels }]) => [
    name,
    (await $.model.classify(text, labels, options)) ?? null,
  ])
  try {
    const entries = await Promise.race([Promise.all(calls), $.clock.sleep(waitMs, { signal: timer.signal })])
    return entries ? { labels: Object.fromEntries(entries) } : { failure: 'timeout' }
  } catch (error) {
    return { failure: /abort/i.test(`${error?.name} ${error?.message}`) ? 'cancelled' : 'failed' }
  } finally {
    timer.abort()
  }
}
