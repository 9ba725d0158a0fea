import { onTestFinished, vi } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { StandIn } from './server.js'

/** A server that every client is pointed at until the test ends, and an empty cache. */
export async function standIn(files: Record<string, string | Uint8Array> = {}, settings: Partial<StandIn> = {}) {
  const server = Object.assign(await new StandIn().start(), settings)
  server.put(files)
  const home = scratchFolder()
  const own = { BATCHSCOPE_CACHE: home, BATCHSCOPE_URLS: '', AWS_CONFIG_FILE: '', HOME: home }
  for (const [name, value] of Object.entries({ ...server.environment, ...own })) vi.stubEnv(name, value)
  onTestFinished(() => {
    server.close()
    vi.unstubAllEnvs()
  })
  return server
}

export function noise(length: number, seed = 1) {
  const words = new Uint32Array(Math.ceil(length / 4)).map((_, at) => Math.imul(at + seed, 0x9e3779b1) ^ (at >>> 3))
  return Buffer.from(words.buffer, 0, length)
}
