import { ThreadPool } from '../runtime/task.js'

/** A module would stay loaded in the thread, and so would what is known of a remote store. */
function leavesTraces(input: unknown) {
  return /"format":"module"|:\/\//.test(JSON.stringify(input))
}

/**
 * Lets one thread open many local datasets, since starting it takes ten times as long as opening a tiny
 * one. Only this process is changed, so the CLI, Python and the app start theirs as ever. Returns what undoes it.
 */
export function reuseOpeningThreads() {
  // A thread keeps the variables that it started with.
  const spare: { pool: ThreadPool; variables: string }[] = []
  const run = Reflect.get(ThreadPool.prototype, 'run')
  ThreadPool.prototype.run = async function (this: ThreadPool, ...request: Parameters<typeof run>) {
    const [module, input] = request
    if (!module.href.endsWith('/index-task.js') || leavesTraces(input)) return run.apply(this, request)
    const variables = JSON.stringify(process.env)
    const last = spare.pop()
    const pool = last?.variables === variables ? last.pool : new ThreadPool()
    if (last && last.pool !== pool) void last.pool.close()
    try {
      return await run.apply(pool, request)
    } finally {
      spare.push({ pool, variables })
    }
  } as typeof run
  return () => {
    ThreadPool.prototype.run = run
    return Promise.all(spare.map(({ pool }) => pool.close()))
  }
}
