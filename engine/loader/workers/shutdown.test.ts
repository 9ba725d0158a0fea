import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { describe, expect, it } from 'vitest'
import { run } from '../../testing/environment.js'
import { AUGMENT, libraryUrl, moduleFile, photoFolder } from '../testing/loaders.js'

// Large photos keep the workers inside the native decoder, which is when ending a thread aborts the process.
const config = {
  version: 1,
  dataset: { path: photoFolder(12, 1200) },
  transforms: { image: AUGMENT },
  batchSize: 1,
  prefetch: 8,
  workers: 3,
}

function script(body: string, first = '') {
  return moduleFile(`import fs from 'node:fs'
    import { openLoader } from ${JSON.stringify(libraryUrl)}
    const aborter = new AbortController()
    const config = ${JSON.stringify(config)}
    const held = () => JSON.stringify(['task', 'fd'].map((kind) => fs.readdirSync('/proc/self/' + kind).length))
    ${first}
    const loader = await openLoader(config, { signal: aborter.signal })
    ${body}`)
}

/** The first use of standard output, and of threads, opens files that stay. */
const BASELINE = `console.log('start')
  await (await openLoader(config)).close()
  const before = held()`

describe('in the middle of a decode', () => {
  it.for([
    ['process.exit()', 'for await (const batch of loader) process.exit(7)', 7],
    ['an uncaught error', 'for await (const batch of loader) { setImmediate(() => { throw 1 }) }', 1],
    ['an iterator that is just dropped', 'await loader[Symbol.asyncIterator]().next()', 0],
    ['a break without close()', 'for await (const batch of loader) break', 0],
    ['finishing without close()', 'for (const epoch of [0, 1]) for await (const batch of loader);', 0],
  ] as const)('%s ends the process cleanly', ([, body, status]) => {
    const file = script(body)
    for (let attempt = 0; attempt < 2; attempt++)
      expect(run(process.execPath, [file])).toMatchObject({ status, signal: null })
  })

  it.skipIf(process.platform !== 'linux').for([
    ['close()', 'await loader.close()', 'CLOSED'],
    ['an AbortSignal', 'aborter.abort()', 'ABORTED'],
  ])('%s leaves no thread or file behind', ([, leave, code]) => {
    const { stdout, status } = run(process.execPath, [
      script(
        `let [during, code] = ['', 'none']
        try { for await (const batch of loader) { during = held(); ${leave} } } catch (error) { code = error.code }
        console.log(JSON.stringify({ code, grew: during !== before, restored: held() === before }))`,
        BASELINE,
      ),
    ])
    expect(status).toBe(0)
    expect(JSON.parse(stdout.split('\n')[1])).toEqual({ code, grew: true, restored: true })
  })

  it('Ctrl-C ends the process without an abort', async () => {
    const child = spawn(process.execPath, [script('for (;;) for await (const batch of loader) console.log(1)')])
    await once(child.stdout, 'data')
    child.kill('SIGINT')
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT'])
  })
})

it('keeps its workers through breaks, and still lets the process end', () => {
  const file = script(
    `for (let epoch = 0; epoch < 5; epoch++) for await (const batch of loader) break
    console.log(threads)`,
    `let threads = 0
    process.on('worker', () => threads++)`,
  )
  // One more indexed the dataset.
  expect(run(process.execPath, [file])).toMatchObject({ status: 0, stdout: `${config.workers + 1}\n` })
})

describe('the threads that start while a dataset is indexed', () => {
  it.skipIf(process.platform !== 'linux')('end with a loader that never ran, or failed to open', () => {
    const file = script(
      `const grew = held() !== before
      await loader.close()
      const { code } = await openLoader(config, { split: 'absent' }).catch((error) => error)
      console.log(JSON.stringify({ grew, code, restored: held() === before }))`,
      BASELINE,
    )
    const [, outcome] = run(process.execPath, [file]).stdout.split('\n')
    expect(JSON.parse(outcome)).toEqual({ grew: true, code: 'CONFIG_INVALID', restored: true })
  })

  it('keep the process alive until they have started, and no longer', () => {
    const handles = new URL('loader/workers/worker-handle.js', libraryUrl)
    const file = moduleFile(`import { warmUp, workerThreads } from '${handles.href}'
      await warmUp(workerThreads(), 2)
      console.log('started')`)
    expect(run(process.execPath, [file])).toMatchObject({ status: 0, stdout: 'started\n' })
    expect(run(process.execPath, [script('')])).toMatchObject({ status: 0, signal: null })
  })

  it('see a variable that was set after they started', () => {
    const label = [{ op: 'module', path: moduleFile('export default () => Number(process.env.LATE)') }]
    const file = script(
      `process.env.LATE = '7'
      for await (const batch of loader) { console.log(batch.label.toArray().join()); break }`,
      `config.transforms.label = ${JSON.stringify(label)}`,
    )
    expect(run(process.execPath, [file]).stdout).toBe('7\n')
  })
})

it('runs from a script given on the command line', () => {
  const source = `import { DataLoader, TensorDataset } from ${JSON.stringify(libraryUrl)}
    for await (const [x] of new DataLoader(new TensorDataset([Int32Array.of(4, 5)]))) console.log(x.data.join())`
  expect(run(process.execPath, ['--input-type=module', '-e', source])).toMatchObject({ status: 0, stdout: '4,5\n' })
})

it('ends the threads of a loader that was dropped, and not of one whose loop still runs', () => {
  const file = moduleFile(`import { DataLoader, TensorDataset } from ${JSON.stringify(libraryUrl)}
    const collect = () => new Promise((resolve) => { gc(); setTimeout(resolve, 5) })
    let [threads, batches] = [0, 0]
    process.on('worker', (worker) => { threads++; worker.on('exit', () => threads--) })
    async function epoch() {
      for await (const batch of new DataLoader(new TensorDataset([new Int32Array(3)]), { batchSize: 1, workers: 1 })) {
        batches++
        await collect()
      }
    }
    await epoch()
    while (threads > 0) await collect()
    console.log(batches)`)
  expect(run(process.execPath, ['--expose-gc', file])).toMatchObject({ status: 0, stdout: '3\n' })
})
