import { Braces, ChevronRight, RotateCcw } from 'lucide-react'
import { useContext, useState, type ReactNode } from 'react'
import { Button as AriaButton } from 'react-aria-components'
import { settingsSchema, type Config, type Settings } from '../../../engine/config/schema.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { tableOptions } from '../../../engine/dataset/table-options.js'
import { formatCount, listOf, plural } from '../../../engine/errors/wording.js'
import { call } from '../ipc.js'
import { SourceContext } from '../store/dataset.js'
import { editSettings, loadedFields } from '../store/index.js'
import { sameJson } from '../../../engine/config/same-json.js'
import { useWorkspace } from '../store/workspace.js'
import { Badge, IconButton, NumberField, useQuery } from '../ui/index.js'
import { BatchOpsForm } from './BatchOpsForm.js'
import { CollateForm, SamplerForm } from './BatchingForms.js'
import { DatasetForm, ExclusionsForm } from './DatasetForms.js'
import { HoldoutForm, holdoutSummary } from './HoldoutForm.js'
import { JsonDialog } from './JsonDialog.js'
import { OverridesForm } from './OverridesForm.js'
import { canReset, reset } from './reset.js'
import { labelOf, unwrap, type KeyPath } from './schema-tools.js'
import { ObjectRows, SchemaForm } from './SchemaForm.js'
import { ScopeNote } from './ScopeNote.js'
import { OverrideMark } from './SettingRow.js'
import { TransformsForm } from './TransformsForm.js'
import { viewedSplit } from './viewed-split.js'
import './ConfigPanel.css'

type Key = keyof Settings

const ESSENTIALS = ['batchSize', 'workers', 'prefetch'] as const
const PLACED: Key[] = [
  ...ESSENTIALS,
  'transforms',
  'batchTransforms',
  'follow',
  'sampler',
  'seed',
  'dropLast',
  'collate',
  'decode',
]
/** Every other setting, those that the schema gains later included. */
const REMAINING = (Object.keys(settingsSchema.shape) as Key[]).filter((key) => !PLACED.includes(key))

function mayHoldPixels({ kind, shape }: Field): boolean {
  return kind === 'image' || kind === 'any' || (kind === 'tensor' && shape.length >= 2)
}

function canMix(fields: Field[]): boolean {
  const placed = fields.some(({ mask, objects }) => mask === true || objects)
  return !placed && fields.some(({ kind }) => kind === 'label') && fields.some(mayHoldPixels)
}

function Fold({
  title,
  summary,
  startsOpen = false,
  children,
}: {
  title: string
  summary?: string
  startsOpen?: boolean
  children: ReactNode
}): ReactNode {
  const [open, setOpen] = useState(startsOpen)
  return (
    <div className="fold">
      <h3>
        <AriaButton className="fold-button" aria-expanded={open} onPress={() => setOpen(!open)}>
          <ChevronRight aria-hidden />
          {title} <span className="fold-summary truncate">{summary}</span>
        </AriaButton>
      </h3>
      {open && <div className="fold-body">{children}</div>}
    </div>
  )
}

/** Edits the whole config. While the dataset will not open, it offers only the options that may be the cause. */
export function ConfigPanel({ config }: { config: Config }): ReactNode {
  const source = useContext(SourceContext)
  const failed = useWorkspace((state) => state.failed)
  const startingConfig = useWorkspace((state) => state.startingConfig) ?? config
  const [editingJson, setEditingJson] = useState(false)
  const viewed = useWorkspace(viewedSplit)!
  const { name: split, isMain, own, settings } = viewed
  const fields = source?.fields ?? []
  const loaded = loadedFields(fields, config.dataset.fields)
  const pathOf = (key: Key): KeyPath => (!isMain || own.includes(key) ? ['splits', split, key] : [key])
  const rows = (...keys: Key[]): ReactNode =>
    keys.map((key) => <SchemaForm key={key} path={pathOf(key)} schema={settingsSchema.shape[key]} />)
  const tableOptionsSet = Object.keys(tableOptions).filter((key) => key in config.dataset)
  const { exclude } = config.dataset
  const { latest: defaultWorkers } = useQuery(
    source ? [source.sourceId, split, settings, config.dataset.fields] : null,
    ({ signal }) => call('tune.defaultWorkers', undefined, { signal }),
  )
  const edited = !sameJson(startingConfig, config)

  return (
    <section className="config-panel" aria-label="Config">
      <div className="config-header">
        <h2>Config</h2>
        <span className="spacer">{edited && <Badge>Edited</Badge>}</span>
        <IconButton icon={Braces} label="Edit as JSON" onPress={() => setEditingJson(true)} />
        <IconButton
          icon={RotateCcw}
          label="Reset the config"
          isDisabled={!canReset(config, startingConfig)}
          onPress={() => reset(startingConfig)}
        />
      </div>
      {!failed && <ScopeNote split={viewed} />}
      {!failed && (
        <div className="config-essentials">
          {ESSENTIALS.map((key) => {
            const { minValue, maxValue } = unwrap(settingsSchema.shape[key]).inner as {
              minValue?: number
              maxValue?: number
            }
            const implied = key === 'workers' ? defaultWorkers : undefined
            return (
              <div key={key}>
                <NumberField
                  label={labelOf(key)}
                  labelPosition="top"
                  width={86}
                  min={minValue}
                  max={maxValue}
                  value={settings[key] ?? NaN}
                  implied={implied}
                  placeholder={implied ? `${implied} auto` : 'auto'}
                  onChange={(value) => editSettings({ [key]: value })}
                  onClear={() => editSettings({ [key]: undefined })}
                />
                <OverrideMark path={pathOf(key)} />
              </div>
            )
          })}
        </div>
      )}
      <div className="config-folds">
        {!failed && (
          <>
            <Fold
              title="Transforms"
              summary={plural(
                [...Object.values(settings.transforms), settings.batchTransforms ?? []].flat().length,
                'op',
              )}
              startsOpen
            >
              <TransformsForm path={pathOf('transforms')} fields={loaded} />
              <BatchOpsForm path={pathOf('batchTransforms')} offered={canMix(loaded)} />
              {(fields.filter(mayHoldPixels).length > 1 || Object.keys(settings.follow).length > 0) && rows('follow')}
            </Fold>
            <Fold title="Sampling" summary={settings.sampler.kind}>
              {rows('seed', 'dropLast')}
              <SamplerForm path={pathOf('sampler')} fields={fields} />
            </Fold>
            <Fold title="Decode and collate" summary={`${settings.collate.kind}, ${settings.collate.device}`}>
              {rows('decode')}
              <CollateForm path={pathOf('collate')} />
            </Fold>
            <Fold title="Cache and errors" summary={`${settings.cache}, ${settings.onError}`}>
              {rows(...REMAINING)}
            </Fold>
          </>
        )}
        <Fold title="Validation split" summary={holdoutSummary(config.dataset)}>
          <HoldoutForm dataset={config.dataset} fields={fields} />
        </Fold>
        <Fold title="Split overrides" summary={listOf(Object.keys(config.splits), 2)}>
          <OverridesForm config={config} source={source} />
        </Fold>
        <Fold title="Exclusions" summary={exclude.length > 0 ? formatCount(exclude.length) : ''}>
          <ExclusionsForm exclude={exclude} />
        </Fold>
        <Fold title="Dataset" summary={source?.format} startsOpen={failed}>
          <DatasetForm dataset={config.dataset} fields={source?.fields} />
        </Fold>
        <Fold title="Table options" summary={listOf(tableOptionsSet, 2)} startsOpen={failed}>
          <ObjectRows path={['dataset']} shape={tableOptions} />
        </Fold>
      </div>
      {editingJson && <JsonDialog config={config} onClose={() => setEditingJson(false)} />}
    </section>
  )
}
