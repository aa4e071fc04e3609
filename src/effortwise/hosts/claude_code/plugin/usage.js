// What the client knows of quota and of the main thread's prompt cache, after each response.
import { ask } from './engine.js'
import { sessionFacts } from './facts.js'

const FRESH_MS = 60000

let reading // a promise of { rateLimits, at }
let reported = { rateLimits: '[]', at: 0 }
let isWatching = false
let cachedFor

export function latestReading() {
  return reading
}

// A subagent's spending must be in before the next job starts. The main thread's tools need not wait for anything.
export async function afterResponse($, e, result) {
  const at = Date.now()
  const usage = $.session.usage()
  reading = usage.then(({ rateLimits }) => ({ rateLimits, at })).catch(() => undefined)
  if (e.agentId !== undefined) {
    await ask($, { event: 'used', session: await sessionFacts($), reading: await reading, agentId: e.agentId, usage: result.usage })
    return
  }
  const told = usage.then((figures) => afterMainResponse($, figures, at, result.usage.model)).catch(() => {})
  if (result.toolUses.length === 0) await told
}

async function afterMainResponse($, { rateLimits, promptCache }, at, model) {
  cachedFor = model
  watchCache($, promptCache)
  const figures = JSON.stringify(rateLimits)
  if (figures === reported.rateLimits && (rateLimits.length === 0 || at - reported.at < FRESH_MS)) return
  reported = { rateLimits: figures, at }
  await ask($, { event: 'news', session: await sessionFacts($), reading: { rateLimits, at } })
}

// One timer serves many responses: when it fires on a cache that is still warm, it is set again.
function watchCache($, cache) {
  if (isWatching || cache?.expiresAt === undefined) return
  isWatching = true
  $.clock.after(Math.max(cache.expiresAt - Date.now(), 0) + 1000, () => reportCold($))
}

async function reportCold($) {
  isWatching = false
  const { promptCache } = await $.session.usage()
  if (promptCache?.isWarm) return watchCache($, promptCache)
  if (promptCache?.recacheTokens) await tellCold($, promptCache.recacheTokens, promptCache.ttl, cachedFor)
}

export async function tellCold($, tokens, ttl, model) {
  await ask($, { event: 'cold', session: await sessionFacts($), tokens, ttl, model })
}
