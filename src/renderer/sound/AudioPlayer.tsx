import type { ReactNode } from 'react'
import type { AudioPreview } from '../../../engine/inspect/preview/preview-types.js'
import { Waveform } from '../browse/preview/index.js'
import { call } from '../ipc.js'
import { Player } from './Player.js'
import { ASSUMED_RATE, usePlayback } from './use-playback.js'

interface AudioPlayerProps {
  split: string
  index: number
  field: string
  audio: AudioPreview
  /** Whether its view is on show. */
  active: boolean
}

export function secondsOf({ shape, sampleRate = ASSUMED_RATE }: AudioPreview): number {
  return (shape.at(-1) ?? 0) / sampleRate
}

export function describeRate({ sampleRate }: AudioPreview): string {
  return `${(sampleRate ?? ASSUMED_RATE) / 1000} kHz${sampleRate ? '' : ', assumed'}`
}

/** A clip as it is stored. */
export function AudioPlayer({ audio, active, ...sample }: AudioPlayerProps): ReactNode {
  const playback = usePlayback(() => call('browse.audioClip', sample), active)
  return (
    <Player playback={playback} seconds={secondsOf(audio)} note={describeRate(audio)}>
      <Waveform envelope={audio.envelope} label={`Waveform of ${sample.field}`} />
    </Player>
  )
}
