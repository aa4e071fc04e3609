// Plan boundaries on the main thread.
export function registerBoundaries(on) {}

export async function mainStep($, e) {
  return {}
}
