import type { ReactNode } from 'react'
import { settingsFor, strayOverrides } from '../../../engine/config/split-settings.js'
import { modulePaths } from '../../../engine/config/paths.js'
import type { Override } from '../../../engine/config/schema.js'
import type { ErrorCode, SerialisedError } from '../../../engine/errors/errors.js'
import { call } from '../ipc.js'
import { excludeSamples, restoreSamples, unpinExclusion } from '../store/exclusions.js'
import { showError } from '../store/toasts.js'
import { editConfig, editSettings, splitOf, useWorkspace } from '../store/workspace.js'
import { Button } from './Button.js'

const UNREADABLE: ErrorCode[] = ['DATA_CORRUPT', 'DATA_TRUNCATED']
const MOVED: ErrorCode[] = ['PATH_NOT_FOUND', 'SOURCE_CHANGED']

const MOST_SPLITS_OFFERED = 3

/** Gives a split's overrides to another, or with no other drops them. */
function moveOverride(from: string, to?: string): void {
  editConfig((config) => {
    const { [from]: override, ...others } = config.splits
    return { ...config, splits: to === undefined ? others : { ...others, [to]: override } }
  })
}

/** Says which fields are masks, for every split. A mask follows its image, and so loses its own ops. */
function listMasks(indices: string[]): void {
  const settle = <Part extends Override>({ ...part }: Part): Part => {
    part.decode &&= { ...part.decode, indices }
    part.transforms &&= Object.fromEntries(Object.entries(part.transforms).filter(([name]) => !indices.includes(name)))
    return part
  }
  editConfig((config) => ({
    ...settle(config),
    splits: Object.fromEntries(Object.entries(config.splits).map(([split, override]) => [split, settle(override)])),
  }))
}

/** The button that applies an error's fix, for the errors that have one. */
export function Remedy({
  error: { code, details },
  onRetry,
}: {
  error: SerialisedError
  onRetry?: () => void
}): ReactNode {
  const state = useWorkspace()
  const { config, status } = state
  if (!config) return null
  const offer = (label: string, act: () => void): ReactNode => (
    <Button variant="primary" onPress={act}>
      {label}
    </Button>
  )
  const aboutModule = modulePaths(config).includes(details.path ?? '')

  if (code === 'CONSENT_NEEDED') {
    return offer('Review module…', () => void call('workspace.reviewModules').then(onRetry, showError))
  }
  const { key } = details
  if (details.path === 'dataset.exclude' && key !== undefined) {
    return (
      <>
        {offer('Remove this exclusion', () => restoreSamples([key]))}
        {Object.hasOwn(config.dataset.excludeDigests ?? {}, key) && (
          <Button onPress={() => unpinExclusion(key)}>Exclude what is there now</Button>
        )}
      </>
    )
  }
  if (status.phase !== 'ready' || aboutModule) return null
  const split = splitOf(state)
  const stray = strayOverrides(config, status.dataset).find((name) => details.path === `splits.${name}`)
  if (stray !== undefined) {
    const free = Object.keys(status.dataset.splits).filter((name) => !Object.hasOwn(config.splits, name))
    return (
      <>
        {offer('Remove this override', () => moveOverride(stray))}
        {free.slice(0, MOST_SPLITS_OFFERED).map((name) => (
          <Button key={name} onPress={() => moveOverride(stray, name)}>
            Give it to {name}
          </Button>
        ))}
      </>
    )
  }
  const { collate, onError } = settingsFor(config, split, status.dataset)
  const fields = Object.hasOwn(status.dataset.splits, split) ? status.dataset.splits[split].fields : []
  const unsure = fields.filter(({ mask }) => mask === 'unsure').map(({ name }) => name)
  // The list settles every field, so one answer is enough only when one is in doubt.
  if (code === 'FORMAT_AMBIGUOUS' && details.path === 'decode.indices' && unsure.length === 1) {
    const masks = fields.filter(({ mask }) => mask === true).map(({ name }) => name)
    return (
      <>
        <Button onPress={() => listMasks([...masks, ...unsure])}>It holds masks</Button>
        <Button onPress={() => listMasks(masks)}>It holds pictures</Button>
      </>
    )
  }
  if ((code === 'GPU_UNAVAILABLE' || code === 'GPU_LOST') && collate.device !== 'cpu') {
    return offer('Switch to the CPU', () => editSettings({ collate: { ...collate, device: 'cpu' } }))
  }
  // A fault of the machine that names a file may be a drive that is gone, or data that was moved.
  if (MOVED.includes(code) || (code === 'MACHINE_FAULT' && details.path !== undefined)) {
    return offer('Reload dataset', () => void call('workspace.reload').catch(showError))
  }
  // Skipping is no help to a sampler that lacks a value.
  const incomplete = code === 'VALUE_MISSING' && details.stage !== undefined
  if ((incomplete || UNREADABLE.includes(code)) && details.index !== undefined && onError === 'fail') {
    return (
      <>
        {offer(`Skip ${incomplete ? 'incomplete' : 'unreadable'} samples`, () => editSettings({ onError: 'skip' }))}
        {key !== undefined && <Button onPress={() => excludeSamples([key])}>Exclude this sample</Button>}
      </>
    )
  }
  return null
}
