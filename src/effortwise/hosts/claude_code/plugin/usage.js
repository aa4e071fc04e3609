// What the client knows of quota and of the main thread's prompt cache, after each response.
import { ask } from './engine.js'
import { sessionFacts } from './facts.js'

const FRESH_MS = 60000

let reading // { rateLimits, at }
let reported = { rateLimits: '[]', at: 0 }
let coldTimer

export function latestReading() {
  return reading
}

export async function afterResponse($, e, result) {
  const { rateLimits, promptCache } = await $.session.usage()
  reading = { rateLimits, at: Date.now() }
  if (e.agentId !== undefined) {
    await ask($, { event: 'used', session: await sessionFacts($), reading, agentId: e.agentId, usage: result.usage })
    return
  }
  watchCache($, promptCache, result.usage.model)
  const figures = JSON.stringify(rateLimits)
  if (figures === reported.rateLimits && (rateLimits.length === 0 || reading.at - reported.at < FRESH_MS)) return
  reported = { rateLimits: figures, at: reading.at }
  await ask($, { event: 'reading', session: await sessionFacts($), reading })
}

function watchCache($, cache, model) {
  coldTimer?.cancel()
  coldTimer = undefined
  if (cache?.expiresAt === undefined) return
  coldTimer = $.clock.after(Math.max(cache.expiresAt - Date.now(), 0) + 1000, () => reportCold($, model))
}

async function reportCold($, model) {
  const { promptCache } = await $.session.usage()
  if (promptCache?.isWarm) return watchCache($, promptCache, model)
  if (promptCache?.recacheTokens) await tellCold($, promptCache.recacheTokens, promptCache.ttl, model)
}

export async function tellCold($, tokens, ttl, model) {
  await ask($, { event: 'cold', session: await sessionFacts($), tokens, ttl, model })
}
