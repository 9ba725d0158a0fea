import { expect, it } from 'vitest'
import { projectRoot, run } from '../testing/environment.js'

it('frees shared memory that an idle thread has let go of', () => {
  const script = `
    import { reclaimShared } from './dist/engine/runtime/reclaim.js'
    const waiting = setTimeout(() => console.log('kept'), 6000)
    globalThis.registry = new FinalizationRegistry(() => (console.log('freed'), clearTimeout(waiting)))
    registry.register(new SharedArrayBuffer(2 ** 26), 0)
    reclaimShared(2 ** 26)
    setInterval(() => undefined, 50).unref()`
  expect(run(process.execPath, ['--input-type=module', '-e', script], { cwd: projectRoot }).stdout).toBe('freed\n')
})
