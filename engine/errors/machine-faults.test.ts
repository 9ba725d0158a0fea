import { expect, it } from 'vitest'
import { isSampleFault, toBatchscopeError } from './errors.js'

function thrownBy(act: () => unknown) {
  try {
    return act()
  } catch (error) {
    return error
  }
}

const system = (code: string) => Object.assign(new Error(`${code}: it failed, read`), { code, syscall: 'read' })

it.for([
  ['descriptors', system('EMFILE'), /ulimit -n/],
  ['a stale mount', system('ESTALE'), /mounted/],
  ['a thread', Object.assign(new Error('EAGAIN'), { code: 'ERR_WORKER_INIT_FAILED' }), /ulimit -u/],
  ["a thread's heap", Object.assign(new Error('JS heap'), { code: 'ERR_WORKER_OUT_OF_MEMORY' }), /Memory ran out/],
  ['a buffer', thrownBy(() => new SharedArrayBuffer(2 ** 52)), /Memory ran out/],
  ['WebAssembly', thrownBy(() => new WebAssembly.Memory({ initial: 1 }).grow(65_536)), /Memory ran out/],
  ['a wrapped error', new Error('lookup failed', { cause: system('ENFILE') }), /ulimit -n/],
  ['an error kept only as text', new Error(`lookup failed: ${system('EIO').message}`), /mounted/],
] as const)('blames the machine for %s', ([, thrown, fix]) => {
  const error = toBatchscopeError(thrown, 'DATA_CORRUPT')
  expect(error).toMatchObject({ code: 'MACHINE_FAULT', message: expect.stringMatching(fix) })
  expect(isSampleFault(error)).toBe(false)
})

it.for([system('ENOENT'), system('EACCES'), new RangeError('Offset is outside the bounds'), 'text', null])(
  'leaves %s to the sample',
  (thrown) => expect(isSampleFault(toBatchscopeError(thrown))).toBe(true),
)
