import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir } from 'node:os'
import path from 'node:path'
import { Argument, Command } from 'commander'
import { wholeNumber } from '../engine/cli/command.js'
import { messageOf } from '../engine/errors/errors.js'
import { compare } from './compare.js'
import type { BenchContext, BenchRow } from './row.js'

class MissingInput extends Error {}

function required(location: string | undefined, fix: string): string {
  if (location && existsSync(location)) return path.resolve(location)
  throw new MissingInput(fix)
}

/** Copies a class-folder dataset over and over, until it has about `count` files. */
function multiplyPhotos(from: string, to: string, count: number): string {
  const files = readdirSync(from, { recursive: true, encoding: 'utf8' }).filter((file) => /\.jpe?g$/i.test(file))
  if (files.length === 0) throw new MissingInput(`${from} holds no JPEG files`)
  for (let copy = 0; copy < Math.max(1, Math.round(count / files.length)); copy++) {
    for (const file of files) {
      const folder = path.join(to, path.dirname(file))
      mkdirSync(folder, { recursive: true })
      copyFileSync(path.join(from, file), path.join(folder, `${copy}-${path.basename(file)}`))
    }
  }
  return to
}

const rowNames = readdirSync(new URL('./rows', import.meta.url)).flatMap((file) => /^(.+)\.js$/.exec(file)?.[1] ?? [])
const program = new Command('npm run bench --')
  .addArgument(new Argument('[rows...]', 'the rows to run; all by default').choices(rowNames))
  .option('--photos <dir>', 'JPEG photos in class folders')
  .option('--coco <dir>', "a dataset in COCO's own layout, with train2017")
  .option('--fashion-mnist <dir>', 'the four IDX files', '/usr/share/datasets/fashion-mnist')
  .option('--python <file>', 'a Python with torch and torchvision', process.env.BATCHSCOPE_PYTHON)
  .option('--rounds <n>', 'measurements of each contender', wholeNumber(1), 5)
  .option('--quick', 'only check that the rows run', false)
  .parse()
const options = program.opts<{
  photos?: string
  coco?: string
  fashionMnist: string
  python?: string
  rounds: number
  quick: boolean
}>()

const PHOTOS = 2040

const scratch = mkdtempSync(path.join(tmpdir(), 'batchscope-bench-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))
process.env.BATCHSCOPE_CACHE = path.join(scratch, 'cache')

function photos(times = 1): string {
  const folder = path.join(scratch, `photos-${times}`)
  if (existsSync(folder)) return folder
  return multiplyPhotos(required(options.photos, 'give --photos DIR'), folder, options.quick ? 1 : times * PHOTOS)
}

const context: BenchContext = {
  scratch,
  quick: options.quick,
  photos,
  coco: () => required(options.coco, 'give --coco DIR'),
  fashionMnist: () => required(options.fashionMnist, 'give --fashion-mnist DIR'),
  python: () => required(options.python, 'give --python FILE, or set BATCHSCOPE_PYTHON'),
  compare: async (comparison) => console.log(await compare(comparison, options.quick ? 1 : options.rounds)),
  report: (title, text) => console.log(`${title}\n  ${text}`),
}

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`)
for (const name of program.args.length > 0 ? program.args : rowNames) {
  console.log(`\n== ${name}`)
  try {
    await ((await import(new URL(`./rows/${name}.js`, import.meta.url).href)) as { default: BenchRow }).default(context)
  } catch (error) {
    console.error(`${error instanceof MissingInput ? 'Not run' : 'Failed'}: ${messageOf(error)}`)
    process.exitCode = 1
  }
}
