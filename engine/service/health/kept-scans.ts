import { z } from 'zod'
import { settingsFor } from '../../config/split-settings.js'
import { REPORT_VERSION, type HealthReport } from '../../inspect/health/report/report.js'
import { tokenTransforms } from '../../inspect/text/token-plans.js'
import { selectFields } from '../../loader/plan/loader-plan.js'
import type { KeptScan } from '../calls/health.js'
import type { JsonStore, StoreOpener } from '../stores/json-store.js'
import { digestOf } from '../workspace/preferences.js'
import type { OpenDataset } from '../workspace/workspace.js'
import { contentsOf } from './source-changes.js'

const reportShape = z.object({
  version: z.literal(REPORT_VERSION),
  kinds: z.array(z.unknown()),
  findings: z.array(z.unknown()),
})
const storedSchema = z.object({
  /** A digest of everything that the report depends on. */
  basis: z.string(),
  at: z.iso.datetime(),
  report: z.custom<HealthReport>((report) => reportShape.safeParse(report).success),
})
type Stored = z.output<typeof storedSchema>

/** Fields and classes count as they were found, since an export writes them into the config and changes nothing. */
function basisOf({ sourceId, source, config }: OpenDataset): string {
  const { exclude, excludeDigests, split, fields, classes, ...options } = config.dataset
  const read = Object.entries(source.splits).map(([name, description]) => [
    fields ?? selectFields(description).map((field) => field.name),
    settingsFor(config, name, source).decode,
    ...tokenTransforms(settingsFor(config, name, source)),
  ])
  return digestOf(JSON.stringify([contentsOf(source) ?? sourceId, options, source.classes, read]))
}

/** Each dataset's last scan. It outlasts a restart, and holds while the data and the way it is read stay the same. */
export class KeptScans {
  private readonly stores = new Map<string, JsonStore<Stored | null>>()

  constructor(private readonly openStore: StoreOpener) {}

  async of(dataset: OpenDataset): Promise<KeptScan | undefined> {
    const stored = await this.storeFor(dataset).read()
    return stored?.basis === basisOf(dataset) ? { at: stored.at, report: stored.report } : undefined
  }

  keep(dataset: OpenDataset, report: HealthReport): Promise<void> {
    const stored = { basis: basisOf(dataset), at: new Date().toISOString(), report }
    return this.storeFor(dataset).update(() => stored)
  }

  private storeFor({ config }: OpenDataset): JsonStore<Stored | null> {
    const name = `scans/${digestOf(config.dataset.path).slice(0, 32)}.json`
    const format = { title: 'The scan', version: 1, schema: storedSchema.nullable(), initial: null }
    const store = this.stores.get(name) ?? this.openStore(name, format)
    this.stores.set(name, store)
    return store
  }
}
