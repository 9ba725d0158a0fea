import {
  AudioLines,
  Binary,
  Box,
  Braces,
  ChevronsUpDown,
  FileCode,
  FileText,
  FolderOpen,
  Globe,
  Hash,
  History,
  Image,
  Layers,
  RefreshCw,
  Shapes,
  Sparkles,
  Tag,
  Type,
  type LucideIcon,
} from 'lucide-react'
import { memo, useContext, type ReactNode } from 'react'
import { Button as AriaButton, Radio, RadioGroup } from 'react-aria-components'
import { useShallow } from 'zustand/react/shallow'
import type { Field, FieldKind } from '../../../engine/dataset/sample.js'
import { formatCount, formatShape, plural } from '../../../engine/errors/wording.js'
import { parseReference } from '../../../engine/hosted/reference.js'
import { warningsUnder } from '../../../engine/ops/audio/rates.js'
import { SourceContext, type CurrentSource } from '../store/dataset.js'
import { setSplit, useWorkspace } from '../store/workspace.js'
import { GrowingList } from '../ui/GrowingList.js'
import { Callout, Menu, ScrollArea, Section, type MenuAction } from '../ui/index.js'
import { ClassList } from './ClassList.js'
import {
  chooseFile,
  chooseFolder,
  chooseUrl,
  openDemo,
  openDetectionDemo,
  openPath,
  reloadDataset,
  splitPath,
} from './opening.js'
import './Sidebar.css'

const KIND_ICONS: Record<FieldKind, LucideIcon> = {
  image: Image,
  audio: AudioLines,
  tensor: Box,
  label: Tag,
  number: Hash,
  text: Type,
  bytes: Binary,
  json: Braces,
  any: Shapes,
}

function DatasetMenu(): ReactNode {
  const { name, path, recent } = useWorkspace(useShallow(({ name, path, recent }) => ({ name, path, recent })))
  const location = useWorkspace(({ config }) => config?.dataset.path)
  const recentActions = recent
    .filter((other) => other !== path)
    .map((other): MenuAction => ({
      label: splitPath(other).name,
      detail: splitPath(other).folder,
      icon: History,
      run: () => openPath(other),
    }))
  const code = parseReference(location ?? '')
  return (
    <Menu
      actions={[
        ...(code?.name ? [{ label: 'Choose another name…', icon: FileCode, run: () => openPath(code.file) }] : []),
        { label: 'Open folder…', icon: FolderOpen, run: chooseFolder },
        { label: 'Open file or config…', icon: FileText, run: chooseFile },
        { label: 'Open URL…', icon: Globe, run: chooseUrl },
        { label: 'Open the demo dataset', icon: Sparkles, run: openDemo },
        { label: 'Open the detection demo', icon: Sparkles, run: openDetectionDemo },
        { label: 'Reload', icon: RefreshCw, isDisabled: !path, run: reloadDataset },
        ...(recentActions.length > 0 ? ['separator' as const, ...recentActions] : []),
      ]}
    >
      <AriaButton className="dataset-button" aria-label={`${name || 'Batchscope'}: open another dataset`}>
        <span className="dataset-mark">
          <Layers aria-hidden />
        </span>
        <span className="truncate" title={location ?? path}>
          {name || 'Batchscope'}
        </span>
        <ChevronsUpDown aria-hidden />
      </AriaButton>
    </Menu>
  )
}

function typeOf({ kind, dtype, shape, mask, sampleRate }: Field): string {
  if (sampleRate) return `${dtype} ${sampleRate / 1000} kHz`
  if (kind === 'text') return kind
  if (mask === true) return `${dtype ?? kind} mask`
  return [dtype ?? kind, shape.length > 0 ? formatShape(shape) : ''].join(' ')
}

function Description({ source }: { source: CurrentSource }): ReactNode {
  const { format, splits, split, fields, classes } = source
  const warnings = useWorkspace(useShallow(({ config }) => warningsUnder(config?.transforms, source.warnings)))
  const total = Object.values(splits).reduce((sum, { length }) => sum + length, 0)
  return (
    <ScrollArea label="About the dataset">
      <Section title="Format">
        <p className="sidebar-row">
          <span className="truncate">{format}</span>
          <span className="sidebar-value">{plural(total, 'sample')}</span>
        </p>
      </Section>
      <Section title="Splits">
        <RadioGroup aria-label="Split" value={split} onChange={setSplit}>
          {Object.entries(splits).map(([name, { length }]) => (
            <Radio key={name} value={name} className="sidebar-row sidebar-split">
              <span className="truncate" title={name}>
                {name}
              </span>{' '}
              <span className="sidebar-value">{formatCount(length)}</span>
            </Radio>
          ))}
        </RadioGroup>
      </Section>
      {warnings.length > 0 && (
        <Section title="Warnings" detail={formatCount(warnings.length)} className="sidebar-warnings">
          <GrowingList
            rowClassName="sidebar-row"
            items={warnings}
            row={(warning) => <Callout tone="warning">{warning}</Callout>}
          />
        </Section>
      )}
      <Section title="Fields" detail={formatCount(fields.length)}>
        <GrowingList
          rowClassName="sidebar-row"
          items={fields}
          row={(field) => {
            const { name, kind } = field
            const Icon = KIND_ICONS[kind]
            const type = typeOf(field)
            return (
              <>
                <Icon role="img" aria-label={kind} />
                <span className="truncate" title={name}>
                  {name}
                </span>
                <span className="sidebar-value truncate" title={type}>
                  {type}
                </span>
              </>
            )
          }}
        />
      </Section>
      {classes.length > 0 && <ClassList source={source} />}
    </ScrollArea>
  )
}

export const Sidebar = memo(function Sidebar(): ReactNode {
  const source = useContext(SourceContext)
  return (
    <aside className="sidebar" aria-label="Dataset">
      <div className="sidebar-header">
        <DatasetMenu />
      </div>
      {source ? (
        <Description key={source.sourceId} source={source} />
      ) : (
        <p className="sidebar-empty muted">A dataset’s splits, fields and classes appear here.</p>
      )}
    </aside>
  )
})
