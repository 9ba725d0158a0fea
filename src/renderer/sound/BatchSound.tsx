import { Play, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AudioPreview, TensorPreview } from '../../../engine/inspect/preview/preview-types.js'
import type { BatchSample, Position, SampleCell } from '../../../engine/service/calls/batches.js'
import { HEAT_GRADIENT, HeatMap, sideFor, useSamplePreview, Waveform } from '../browse/preview/index.js'
import { call } from '../ipc.js'
import { useSource, useViewActive } from '../store/index.js'
import { IconButton, Section } from '../ui/index.js'
import { AudioPlayer, describeRate, secondsOf } from './AudioPlayer.js'
import { Player, Strip } from './Player.js'
import { usePlayback, type Playback } from './use-playback.js'

type SpectrogramPreview = TensorPreview & Required<Pick<TensorPreview, 'spectrogram'>>
type Cell = SampleCell & { preview: AudioPreview | SpectrogramPreview }

const WAVEFORM_PIXELS = 720
const UNITS = { decibels: 'dB', power: 'dB, drawn from linear values', normalized: 'normalized' }

export function isSound(cell: SampleCell): cell is Cell {
  const { preview } = cell
  return preview.kind === 'audio' || (preview.kind === 'tensor' && preview.spectrogram !== undefined)
}

function durationOf({ preview }: Cell): number {
  return preview.kind === 'audio' ? secondsOf(preview) : preview.spectrogram.seconds
}

/** A mask's extent is counted from its start, so it has none where the padding comes first. */
function padsOnLeft({ mask }: Cell): boolean {
  return mask?.width === 0
}

function useBatchPlayback(position: Position, row: number, cell: Cell): Playback {
  const clip = usePlayback(() => call('batches.clip', { position, row, field: cell.name }), useViewActive('Batches'))
  const lead = padsOnLeft(cell) ? (1 - cell.mask!.share) * durationOf(cell) : 0
  return {
    ...clip,
    at: clip.at === undefined ? undefined : lead + clip.at,
    start: (from) => clip.start(Math.max(0, from - lead)),
  }
}

function Drawing({ cell }: { cell: Cell }): ReactNode {
  const { name, preview, mask } = cell
  const padding = 1 - (mask?.share ?? 1)
  return (
    <>
      {preview.kind === 'audio' ? (
        <Waveform envelope={preview.envelope} label={`Waveform of ${name}`} />
      ) : (
        <HeatMap tensor={preview} label={`Spectrogram of ${name}`} />
      )}
      {padding > 0 && (
        <span
          className="sound-padding"
          style={{ width: `${100 * padding}%`, left: padsOnLeft(cell) ? 0 : undefined }}
          role="img"
          aria-label={`${Math.round(100 * padding)}% padding`}
          title="Padding"
        />
      )}
    </>
  )
}

export function SoundPicture({ cell }: { cell: Cell }): ReactNode {
  return (
    <div className="sound-strip sound-small">
      <Drawing cell={cell} />
    </div>
  )
}

/** One sample of the batch's tensor, in a row of a table. */
export function SoundCell({ position, row, cell }: { position: Position; row: number; cell: Cell }): ReactNode {
  const playback = useBatchPlayback(position, row, cell)
  const isPlaying = playback.at !== undefined
  return (
    <div className="sound-cell">
      <IconButton
        size="small"
        icon={isPlaying ? Square : Play}
        label={isPlaying ? 'Stop' : `Play ${cell.name}`}
        onPress={() => (isPlaying ? playback.stop() : playback.start(0))}
      />
      <Strip playback={playback} seconds={durationOf(cell)}>
        <Drawing cell={cell} />
      </Strip>
    </div>
  )
}

function Scale({ preview: { shape, range = [0, 0], spectrogram } }: { preview: SpectrogramPreview }): ReactNode {
  const { fMin, fMax, unit } = spectrogram
  const [low, high] = range.map((value) => value.toFixed(unit === 'normalized' ? 1 : 0).replace('-', '−'))
  return (
    <>
      <span>{`${shape.at(-2)} mel bands, ${fMin / 1000} to ${fMax / 1000} kHz`}</span>
      <span className="sound-scale">
        {low}
        <span style={{ background: HEAT_GRADIENT }} />
        {high} {UNITS[unit]}
      </span>
    </>
  )
}

/** A sample's sound as it is stored, above what the ops made of it. */
export function SoundComparison(props: { position: Position; sample: BatchSample; cell: Cell }): ReactNode {
  const { position, sample, cell } = props
  const { name, preview } = cell
  const { split } = useSource()
  const playback = useBatchPlayback(position, sample.row, cell)
  const request = { split, position: sample.index, fields: [name], side: sideFor(WAVEFORM_PIXELS) }
  const stored = useSamplePreview(request)?.values.get(name)
  return (
    <>
      <Section title={`${name} in this batch`}>
        <div className="sound-player">
          <Player
            playback={playback}
            seconds={durationOf(cell)}
            note={preview.kind === 'audio' ? describeRate(preview) : <Scale preview={preview} />}
          >
            <Drawing cell={cell} />
          </Player>
        </div>
      </Section>
      {stored?.kind === 'audio' && (
        <Section title="As stored">
          <div className="sound-player sound-stored">
            <AudioPlayer split={split} index={sample.index} field={name} audio={stored} active />
          </div>
        </Section>
      )}
    </>
  )
}
