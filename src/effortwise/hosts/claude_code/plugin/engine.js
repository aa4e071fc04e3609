// The line to the Python engine: one child for the session, JSON lines both ways, and a deadline on every answer.
import { ENGINE } from './command.js'

const DEADLINE_MS = 1500
const FLUSH_MS = 200
const REST_MS = 30000
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max']

let engine
let lastId = 0
let timeouts = 0
let restsUntil = 0
let hasWarned = false
const starts = []
let isFlushDue = false

export function start($) {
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
export async function ask($, message, deadlineMs = DEADLINE_MS) {
  if (Date.now() < restsUntil) return undefined
  if (message.event !== 'classify') message = { ...message, starts: starts.splice(0) } // those run on other threads
  const attempt = {}
  const timer = new AbortController()
  try {
    const answer = await Promise.race([
      exchangeOrRestart($, message, attempt),
      $.clock.sleep(deadlineMs, { signal: timer.signal }),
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

// The engine logs and shows a job once its id is known. That rides on the next message, so as not to slow the job.
export function reportStart($, ticket, agentId) {
  starts.push({ ticket, agentId })
  if (isFlushDue) return
  isFlushDue = true
  $.clock.after(FLUSH_MS, () => {
    isFlushDue = false
    return flush($)
  })
}

export function flush($) {
  return starts.length > 0 ? ask($, { event: 'news' }) : undefined
}

function show($, answer) {
  for (const line of answer.say) $.ui.log(line)
  if (answer.status !== undefined) $.ui.status(answer.status || undefined)
}
