import { figure, plural } from '../../../../engine/errors/wording.js'
import type { LivePoint } from '../../../../engine/tune/live/types.js'

export type Series = (point: LivePoint) => number | null

export interface TrackSpec {
  title: string
  unit: string
  /** Says what the main figure is, where the title does not. */
  qualifier?: string
  colour: number
  main: Series
  /** Drawn dashed. */
  second?: Series
  describe: (point: LivePoint, cores?: number) => [value: string, detail: string]
  /** The least that the axis shows. */
  least?: (cores?: number) => number
}

const waitText = (ms: number): string => ms.toFixed(ms < 10 ? 1 : 0)

export const TRACKS: TrackSpec[] = [
  {
    title: 'Throughput',
    unit: 'samples/s',
    colour: 0,
    main: (point) => point.samplesPerSecond,
    second: (point) => point.needed,
    describe: ({ samplesPerSecond, needed }) => [figure(samplesPerSecond), needed ? `${figure(needed)} needed` : ''],
  },
  {
    title: 'Queue depth',
    unit: 'batches',
    colour: 1,
    main: (point) => point.queueDepth,
    second: (point) => point.prefetch,
    describe: ({ queueDepth, prefetch }) => [queueDepth.toFixed(1), `bound ${prefetch}`],
  },
  {
    title: 'Consumer wait',
    qualifier: 'median',
    unit: 'ms',
    colour: 3,
    main: (point) => point.waitMedianMs,
    second: (point) => point.waitP95Ms,
    describe: ({ waitMedianMs, waitP95Ms }) => [waitText(waitMedianMs), `p95 ${waitText(waitP95Ms)}`],
    least: () => 1,
  },
  {
    title: 'CPU',
    unit: 'cores',
    colour: 2,
    main: (point) => point.cpuCores,
    describe: ({ cpuCores }, cores) => [cpuCores.toFixed(1), cores ? `of ${plural(cores, 'core')}` : ''],
    least: (cores = 1) => cores / 1.05,
  },
  {
    title: 'Memory',
    unit: 'MiB',
    colour: 4,
    main: (point) => point.memoryBytes / 2 ** 20,
    describe: ({ memoryBytes }) => [figure(memoryBytes / 2 ** 20), ''],
  },
]
