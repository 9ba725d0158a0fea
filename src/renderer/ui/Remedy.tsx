import type { ReactNode } from 'react'
import { settingsFor } from '../../../engine/config/split-settings.js'
import { modulePaths } from '../../../engine/config/paths.js'
import type { ErrorCode, SerialisedError } from '../../../engine/errors/errors.js'
import { call } from '../ipc.js'
import { excludeSamples } from '../store/exclusions.js'
import { showError } from '../store/toasts.js'
import { editSettings, splitOf, useWorkspace } from '../store/workspace.js'
import { Button } from './Button.js'

const UNREADABLE: ErrorCode[] = ['DATA_CORRUPT', 'DATA_TRUNCATED']
const MOVED: ErrorCode[] = ['PATH_NOT_FOUND', 'SOURCE_CHANGED']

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
  if (status.phase !== 'ready' || aboutModule) return null
  const { collate, onError } = settingsFor(config, splitOf(state), status.dataset)
  if ((code === 'GPU_UNAVAILABLE' || code === 'GPU_LOST') && collate.device !== 'cpu') {
    return offer('Switch to the CPU', () => editSettings({ collate: { ...collate, device: 'cpu' } }))
  }
  if (MOVED.includes(code)) return offer('Reload dataset', () => void call('workspace.reload').catch(showError))
  // Skipping is no help to a sampler that lacks a value.
  const incomplete = code === 'VALUE_MISSING' && details.stage !== undefined
  if ((incomplete || UNREADABLE.includes(code)) && details.index !== undefined && onError === 'fail') {
    const { key } = details
    return (
      <>
        {offer(`Skip ${incomplete ? 'incomplete' : 'unreadable'} samples`, () => editSettings({ onError: 'skip' }))}
        {key !== undefined && <Button onPress={() => excludeSamples([key])}>Exclude this sample</Button>}
      </>
    )
  }
  return null
}
