// What the client says of the session. Each call to it costs a spawn a round trip, so answers are kept.
const memory = new Map()

// At each turn, and when a setting changes.
export function forget() {
  memory.clear()
}

export function remembered(key, call) {
  if (!memory.has(key)) memory.set(key, call().catch((error) => (memory.delete(key), Promise.reject(error))))
  return memory.get(key)
}

export function sessionFacts($) {
  return remembered('session', () => readSessionFacts($))
}

async function readSessionFacts($) {
  const [id, root, info, all] = await Promise.all([$.session.id(), $.session.root(), $.session.info(), $.settings.read()])
  const { env, ...settings } = all // `env` can hold keys, and the engine has its other variables already
  return { id, root, transcript: info.transcriptPath, settings }
}
