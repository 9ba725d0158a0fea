const DESCRIPTORS = 'No more files can be opened'
const MEMORY = 'Memory ran out'
const THREADS = 'No more threads or processes can be started'
const DRIVE = 'A drive or connection failed'

const FIXES = {
  [DESCRIPTORS]: 'Raise the limit on open files ("ulimit -n"), or lower "workers".',
  [MEMORY]: 'Free some memory or raise its limit, or lower "workers", "prefetch", "batchSize" or "cacheBytes".',
  [THREADS]: 'Raise the limits on processes and open files ("ulimit -u", "ulimit -n"), or lower "workers".',
  [DRIVE]: 'Check that the drive is mounted and healthy, and run again.',
}

type Kind = keyof typeof FIXES

/** Libraries often keep only an error's text, so the code is looked for there too. Failed allocations have no code. */
const SIGNS: [Kind, RegExp][] = [
  [DESCRIPTORS, /^(EMFILE|ENFILE)$|\b(EMFILE|ENFILE): |[Tt]oo many open files/],
  [MEMORY, /^(ENOMEM|ENOBUFS|Z_MEM_ERROR|ERR_MEMORY_ALLOCATION_FAILED|ERR_WORKER_OUT_OF_MEMORY)$|\bENOMEM: /],
  [MEMORY, /Array buffer allocation failed|Cannot allocate (Wasm )?memory|Failed to allocate memory/],
  [MEMORY, /WebAssembly\.\w+(\.grow)?\(\): (could not allocate|Unable to grow|Out of memory)/],
  [THREADS, /^(EAGAIN|ERR_WORKER_INIT_FAILED)$/],
  [DRIVE, /^(EIO|ESTALE|ENODEV|ENXIO|ENOTCONN|ETIMEDOUT|ECONN\w+|EHOST\w+|ENET\w+)$|\b(EIO|ESTALE|ENOTCONN): /],
]

const MOST_CAUSES = 8

/** The cause and the fix, if `thrown` or an error that it wraps is a fault of the machine. */
export function describeMachineFault(thrown: unknown): string | undefined {
  for (let depth = 0; thrown && depth < MOST_CAUSES; depth++) {
    const { code, message, cause } = Object(thrown) as Partial<Record<'code' | 'message' | 'cause', unknown>>
    const texts = [message, code].filter((text) => typeof text === 'string')
    const [kind] = SIGNS.find(([, sign]) => texts.some((text) => sign.test(text))) ?? []
    if (kind) return `${kind} (${texts[0].split('\n')[0]}).\n${FIXES[kind]}`
    thrown = cause
  }
  return undefined
}
