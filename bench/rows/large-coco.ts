import { execFileSync } from 'node:child_process'
import { linkSync, mkdirSync, mkdtempSync, readdirSync, statSync } from 'node:fs'
import path from 'node:path'
import { formatBytes, formatCount } from '../../engine/errors/wording.js'
import { packageRoot } from '../../engine/runtime/locations.js'
import type { BenchRow, Contender } from '../row.js'
import { withSpread } from '../statistics.js'

const OBJECTS = 860_000
const PYCOCOTOOLS = `
import json, sys
from pycocotools.coco import COCO
output, sys.stdout = sys.stdout, sys.stderr
print(json.dumps({"length": len(COCO(sys.argv[1]).imgs)}), file=output)`

interface Opening {
  output: string
  seconds: number
  bytes: number
}

const largeCoco: BenchRow = async (context) => {
  const objects = context.quick ? OBJECTS / 100 : OBJECTS
  const script = (args: string[], env = process.env): unknown => {
    const command = [path.join(packageRoot, 'bench/large_coco.py'), ...args]
    return JSON.parse(execFileSync(context.python(), command, { encoding: 'utf8', env, maxBuffer: 2 ** 26 }))
  }
  const root = path.join(context.scratch, 'large-coco')
  const file = path.join(root, 'annotations/instances_train2017.json')
  for (const folder of ['annotations', 'train2017']) mkdirSync(path.join(root, folder), { recursive: true })
  const photos = readdirSync(context.photos(), { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.jpe?g$/i.test(name),
  )
  for (const [at, name] of (script(['write', file, String(objects)]) as string[]).entries())
    linkSync(path.join(context.photos(), photos[at % photos.length]), path.join(root, 'train2017', name))

  let cache = ''
  const inspect = [process.execPath, path.join(packageRoot, 'dist/engine/cli/main.js'), 'inspect', root, '--json']
  const reopen = (): Opening => script(['measure', ...inspect], { ...process.env, BATCHSCOPE_CACHE: cache }) as Opening
  const openCold = (): Opening => {
    cache = mkdtempSync(path.join(context.scratch, 'cold-cache-'))
    return reopen()
  }
  const openPeer = (): Opening => script(['measure', context.python(), '-c', PYCOCOTOOLS, file]) as Opening
  const contender = (name: string, open: () => Opening, valueOf: (opening: Opening) => number): Contender => ({
    name,
    measure() {
      const opening = open()
      const { length } = JSON.parse(opening.output) as { length: number }
      return Promise.resolve({ value: valueOf(opening), work: `${length} images` })
    },
  })

  const title = `COCO file of ${formatBytes(statSync(file).size)} and ${formatCount(objects)} objects`
  for (const [what, unit, target, valueOf] of [
    ['first opening', 's', 1, ({ seconds }: Opening) => seconds],
    ['peak memory', 'MiB', 3, ({ bytes }: Opening) => bytes / 2 ** 20],
  ] as const) {
    await context.compare({
      title: `${title}: ${what}`,
      unit,
      better: 'lower',
      ours: contender('Batchscope', openCold, valueOf),
      peers: [{ ...contender('pycocotools', openPeer, valueOf), target }],
    })
  }
  const again = Array.from({ length: 3 }, () => reopen().seconds)
  context.report(`${title}: process start to reopened`, `${withSpread(again, ' s')}, target 1 s`)
}

export default largeCoco
