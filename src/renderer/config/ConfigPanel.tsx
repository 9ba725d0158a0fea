import type { ReactNode } from 'react'
import type { Config } from '../../../engine/config/schema.js'
import { editSettings, type CurrentDataset } from '../store/index.js'
import { NumberField } from '../ui/index.js'
import './ConfigPanel.css'

export function ConfigPanel({ config, dataset }: { config: Config; dataset?: CurrentDataset }): ReactNode {
  const { batchSize, workers, prefetch } = dataset?.settings ?? config
  return (
    <section className="config-panel" aria-label="Config">
      <div className="config-essentials">
        <NumberField
          label="Batch size"
          labelPosition="top"
          width={86}
          min={1}
          value={batchSize}
          onChange={(batchSize) => editSettings({ batchSize })}
        />
        <NumberField
          label="Workers"
          labelPosition="top"
          width={86}
          min={0}
          value={workers}
          onChange={(workers) => editSettings({ workers })}
        />
        <NumberField
          label="Prefetch"
          labelPosition="top"
          width={86}
          min={1}
          value={prefetch}
          onChange={(prefetch) => editSettings({ prefetch })}
        />
      </div>
    </section>
  )
}
