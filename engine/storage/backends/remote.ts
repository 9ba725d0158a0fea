import type { Backend } from './backend.js'

type Loaded = typeof import('../remote/backend.js')

let loaded: Loaded | undefined
const load = async (): Promise<Loaded> => (loaded ??= await import('../remote/backend.js'))

/** Buckets, web servers and the Hub. Local data never loads their code. */
export const remote: Backend = {
  list: async (folder) => (await load()).list(folder),
  stat: async (location) => (await load()).stat(location),
  read: (location, range) => (loaded ? loaded.read(location, range) : load().then(({ read }) => read(location, range))),
  foresee: (call, locations) => loaded?.foresee(call, locations),
  checkMounted: (location) => loaded?.checkAllowed(location),
}
