import path from 'node:path'
import { run, scratchFolder } from '../../testing/environment.js'

function idx(shape: number[]): Buffer {
  const header = Buffer.alloc(4 + 4 * shape.length)
  header.set([0, 0, 8, shape.length])
  shape.forEach((size, axis) => header.writeUInt32BE(size, 4 + 4 * axis))
  return Buffer.concat([header, Buffer.alloc(shape.reduce((count, size) => count * size))])
}

/** A config for blank 8×8 images, with `transform` as the source of a module op. Returns its path. */
export function workload(samples: number, settings: object = {}, transform?: string): string {
  const transforms = transform ? { image: [{ op: 'module', path: 'op.mjs' }] } : {}
  const folder = scratchFolder({
    'data/train-images-idx3-ubyte': idx([samples, 8, 8]),
    'data/train-labels-idx1-ubyte': idx([samples]),
    'data/t10k-images-idx3-ubyte': idx([samples, 8, 8]),
    'data/t10k-labels-idx1-ubyte': idx([samples]),
    'op.mjs': `export default ${transform ?? 'null'}`,
    'loader.json': JSON.stringify({ version: 1, dataset: { path: 'data' }, batchSize: 16, transforms, ...settings }),
  })
  return path.join(folder, 'loader.json')
}

export const WAITS_10_MS = '(value) => new Promise((resolve) => setTimeout(resolve, 10, value))'

/** The command lines that hold `text`. */
export function processesRunning(text: string): string[] {
  const { stdout, error } = run('ps', ['-A', '-ww', '-o', 'args='])
  if (error) throw error
  return stdout.split('\n').filter((line) => line.includes(text))
}
