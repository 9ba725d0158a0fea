import { writeFileSync } from 'node:fs'
import path from 'node:path'
import type { ConfigInput } from '../../engine/config/schema.js'
import { Generator } from '../../engine/sampling/generator.js'
import { median } from '../../engine/tune/measure/median.js'
import { photoConfig, RECIPES, startClient, startEngine } from '../engine-peer.js'
import type { PeerProcess } from '../peer-process.js'
import { childrenOf, mainThreadCpu } from '../process-tree.js'
import type { BenchContext, BenchRow } from '../row.js'
import { withSpread } from '../statistics.js'

const TARGET_MICROSECONDS = 25
/** A cost that rose with the number of workers would cap a large machine. */
const WORKERS = [2, 16]

/** Sequences of 32 to 511 token ids. */
function sequenceConfig({ scratch, quick }: BenchContext): ConfigInput {
  const random = new Generator(0)
  const line = (): string => {
    const ids = Array.from({ length: 32 + random.below(480) }, () => random.below(50_000))
    return `${JSON.stringify({ input_ids: ids })}\n`
  }
  const file = path.join(scratch, 'sequences.jsonl')
  writeFileSync(file, Array.from({ length: quick ? 128 : 16_384 }, line).join(''))
  return { ...photoConfig(file), transforms: {} }
}

/** The CPU time of the thread that owns the loader, which caps the rate however many cores there are. */
const coordinator: BenchRow = async (context) => {
  const photos = photoConfig(context.photos())
  const sequences = sequenceConfig(context)
  const mixed: ConfigInput = { ...photos, batchTransforms: [{ op: 'mixUp' }] }
  const image = RECIPES.training.with(0, { op: 'resize', size: 160 })
  const padded: ConfigInput = { ...photos, transforms: { image }, collate: { kind: 'pad' } }

  async function measure(title: string, process: PeerProcess, engineOf = (pid: number) => pid): Promise<void> {
    const costs: number[] = []
    await process.during(async (peer) => {
      for (let epoch = context.quick ? 1 : 0; epoch < 2; epoch++) await peer.load()
      const engine = engineOf(peer.pid)
      while (costs.length < (context.quick ? 1 : 3)) {
        const before = mainThreadCpu(engine)
        const { samples } = await peer.load()
        costs.push((1e6 * (mainThreadCpu(engine) - before)) / samples)
      }
    })
    const verdict = median(costs) < TARGET_MICROSECONDS ? 'met' : 'MISSED'
    context.report(title, `${withSpread(costs, ' µs a sample')}, target ${TARGET_MICROSECONDS} µs ${verdict}`)
  }

  const configs: Record<string, ConfigInput> = {
    Photos: photos,
    'Photos with MixUp': mixed,
    'Padded photos': padded,
    'Padded sequences': { ...sequences, collate: { kind: 'pad' } },
    'Packed sequences': { ...sequences, collate: { kind: 'pack', length: 2048 }, batchSize: 8 },
  }
  for (const workers of context.quick ? [2] : WORKERS) {
    for (const [name, given] of Object.entries(configs)) {
      const [title, config] = [`${name}, ${workers} workers`, { ...given, workers }]
      await measure(`${title}, in reused buffers`, startEngine(config))
      await measure(`${title}, in batches that may be kept`, startEngine(config, 'copy'))
      if (given === photos || given === padded)
        await measure(`${title}, into Python`, startClient(context.python(), config), (pid) => childrenOf(pid)[0])
    }
  }
}

export default coordinator
