import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { datasetSchema, type DatasetConfig } from '../../../engine/dataset/options.js'
import { tableOptions } from '../../../engine/dataset/table-options.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { plural } from '../../../engine/errors/wording.js'
import { openPath } from '../frame/opening.js'
import { call } from '../ipc.js'
import { editWithUndo, excludeSamples, loadedFields, restoreSamples } from '../store/index.js'
import { useWorkspace } from '../store/workspace.js'
import { GrowingList } from '../ui/GrowingList.js'
import { Button, Checkbox, IconButton, useQuery } from '../ui/index.js'
import { DraftInput } from './DraftInput.js'
import { setValue } from './editing.js'
import { Group, ObjectRows } from './SchemaForm.js'
import { SettingRow } from './SettingRow.js'

const { shape } = datasetSchema

function FieldChoice({ chosen, fields }: { chosen?: string[]; fields: Field[] }): ReactNode {
  const all = fields.map(({ name }) => name)
  const usual = loadedFields(fields).map(({ name }) => name)
  const loaded = chosen ?? usual
  const names = [...new Set([...all, ...loaded])]
  const choose = (name: string, load: boolean): void => {
    const next = names.filter((other) => (other === name ? load : loaded.includes(other)))
    const isUsual = next.length === usual.length && usual.every((other) => next.includes(other))
    setValue(['dataset', 'fields'], isUsual ? undefined : next)
  }
  return (
    <Group title="Fields to load">
      <GrowingList
        items={names}
        row={(name) => (
          <Checkbox
            label={name}
            value={loaded.includes(name)}
            isDisabled={loaded.length === 1 && loaded[0] === name}
            onChange={(load) => choose(name, load)}
          />
        )}
      />
    </Group>
  )
}

export function DatasetForm({ dataset, fields }: { dataset: DatasetConfig; fields?: Field[] }): ReactNode {
  const formats = useQuery('formats', () => call('app.formats'))
  const openedDirectly = useWorkspace(({ path }) => path === dataset.path)
  // Edits are kept under the path that was opened, so another dataset is opened rather than edited in.
  const openOther = (path: unknown): void => void (typeof path === 'string' && openPath(path))
  return (
    <>
      <SettingRow path={['dataset', 'path']} schema={shape.path} onChange={openedDirectly ? openOther : undefined} />
      <SettingRow path={['dataset', 'format']} schema={shape.format} choices={formats.data ?? []} />
      <ObjectRows
        path={['dataset']}
        shape={shape}
        omit={[
          'path',
          'format',
          'fields',
          'exclude',
          'excludeDigests',
          'holdout',
          'splitBy',
          ...Object.keys(tableOptions),
        ]}
      />
      {fields ? (
        <FieldChoice chosen={dataset.fields} fields={fields} />
      ) : (
        <SettingRow path={['dataset', 'fields']} schema={shape.fields} />
      )}
    </>
  )
}

export function ExclusionsForm({ exclude }: { exclude: string[] }): ReactNode {
  return (
    <>
      <DraftInput
        label="Exclude a sample"
        placeholder="A sample's key, then Enter"
        text=""
        onCommit={(key) => excludeSamples([key])}
      />
      <GrowingList
        items={exclude}
        rowClassName="config-list-row"
        row={(key) => (
          <>
            <span className="truncate spacer" title={key}>
              {key}
            </span>
            <IconButton size="small" icon={X} label={`Keep ${key}`} onPress={() => restoreSamples([key])} />
          </>
        )}
      />
      {exclude.length > 1 && (
        <Button
          size="small"
          onPress={() => editWithUndo(`Restored ${plural(exclude.length, 'sample')}`, () => restoreSamples(exclude))}
        >
          Restore all
        </Button>
      )}
    </>
  )
}
