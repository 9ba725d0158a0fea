import { ChevronLeft, ChevronRight, Download } from 'lucide-react'
import { useEffect, useEffectEvent, type ReactNode } from 'react'
import { formatCount } from '../../../engine/errors/wording.js'
import { MOST_RANKS, type Position } from '../../../engine/service/calls/batches.js'
import { call } from '../ipc.js'
import { editSettings, showError, showToast, useDataset, useViewActive } from '../store/index.js'
import { IconButton, NumberField, Toolbar } from '../ui/index.js'

const LAST_EPOCH = 1_000_000

interface BatchToolbarProps {
  position: Position
  /** Unknown until a batch has been built. */
  batches?: number
  canSave: boolean
  onMove: (changes: Partial<Position>) => void
}

export function BatchToolbar({ position, batches, canSave, onMove }: BatchToolbarProps): ReactNode {
  const { epoch, batch, rank, worldSize } = position
  const { settings, code } = useDataset()
  const { seed } = settings
  const active = useViewActive('Batches')
  const last = batches === undefined ? undefined : batches - 1
  const previous = (): void => {
    if (batch > 0) onMove({ batch: batch - 1 })
    else if (epoch > 0) onMove({ epoch: epoch - 1, batch: last ?? 0 })
  }
  const next = (): void => onMove(batch === last ? { epoch: epoch + 1, batch: 0 } : { batch: batch + 1 })
  const save = (): void => {
    call('batches.save', position).then(
      (file) => file && showToast({ tone: 'success', message: `Saved the batch.\n${file}` }),
      showError,
    )
  }

  const onKeyDown = useEffectEvent(({ key, target, metaKey }: KeyboardEvent) => {
    if (
      !active ||
      metaKey ||
      (target as Element).closest('input[type="text"], input:not([type]), textarea, [role="dialog"]')
    )
      return
    if (key === '[') previous()
    else if (key === ']') next()
    else if (key === '{') onMove({ epoch: Math.max(0, epoch - 1) })
    else if (key === '}') onMove({ epoch: epoch + 1 })
  })
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown, { capture: true })
    return () => window.removeEventListener('keydown', onKeyDown, { capture: true })
  }, [])

  return (
    <Toolbar label="Choose a batch">
      <NumberField
        label="Epoch"
        width={56}
        min={0}
        max={LAST_EPOCH}
        value={epoch}
        onChange={(epoch) => onMove({ epoch })}
      />
      <div className="batches-stepper">
        <NumberField
          label="Batch"
          width={(batches ?? 0) > 1000 ? 76 : 60}
          min={0}
          max={last}
          value={batch}
          onChange={(batch) => onMove({ batch })}
        />
        <span className="muted batches-count">of {batches === undefined ? '…' : formatCount(batches)}</span>
        <IconButton
          icon={ChevronLeft}
          label="Previous batch"
          repeats
          isDisabled={epoch === 0 && batch === 0}
          onPress={previous}
        />
        <IconButton icon={ChevronRight} label="Next batch" repeats onPress={next} />
      </div>
      <div className="batches-stream">
        {!code && (
          <>
            <NumberField
              label="Seed"
              width={seed > 999 ? 96 : 56}
              min={0}
              value={seed}
              onChange={(seed) => editSettings({ seed })}
            />
            <NumberField
              label="Rank"
              width={50}
              min={0}
              max={worldSize - 1}
              value={rank}
              onChange={(rank) => onMove({ rank })}
            />
            <NumberField
              label="Ranks"
              width={50}
              min={1}
              max={MOST_RANKS}
              value={worldSize}
              onChange={(size) => onMove({ worldSize: size, rank: Math.min(rank, size - 1) })}
            />
          </>
        )}
        <IconButton variant="secondary" icon={Download} label="Save as npz" isDisabled={!canSave} onPress={save} />
      </div>
    </Toolbar>
  )
}
