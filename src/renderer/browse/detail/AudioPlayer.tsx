import { Play, Square } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import type { AudioClip, AudioPreview } from '../../../../engine/inspect/preview/preview-types.js'
import { call } from '../../ipc.js'
import { showError, showToast, useViewActive } from '../../store/index.js'
import { Button } from '../../ui/index.js'
import { Waveform } from '../preview/index.js'

/** For bare samples, whose dataset gives no rate. */
const ASSUMED_RATE = 16_000

/** Plays until the clip ends or `signal` aborts, and reports the frame that it has reached. */
async function play(
  clip: AudioClip,
  firstFrame: number,
  signal: AbortSignal,
  onFrame: (frame: number) => void,
): Promise<void> {
  const { channels, sampleRate = ASSUMED_RATE } = clip
  if (signal.aborted || firstFrame >= channels[0].length) return
  const context = new AudioContext()
  // Web Audio takes only some rates, and speeding up or slowing down reaches the others.
  const bufferRate = Math.max(8000, Math.min(192_000, sampleRate))
  const buffer = new AudioBuffer({
    length: channels[0].length,
    numberOfChannels: channels.length,
    sampleRate: bufferRate,
  })
  channels.forEach((samples, channel) =>
    buffer.copyToChannel(
      new Float32Array(samples).map((sample) => sample / 32_768),
      channel,
    ),
  )
  const source = new AudioBufferSourceNode(context, { buffer, playbackRate: sampleRate / bufferRate })
  source.connect(context.destination)
  const started = context.currentTime
  source.start(0, firstFrame / bufferRate)
  const timer = setInterval(() => onFrame(firstFrame + (context.currentTime - started) * sampleRate), 30)
  await new Promise((resolve) => {
    source.onended = resolve
    signal.addEventListener('abort', resolve)
  })
  clearInterval(timer)
  await context.close()
}

interface AudioPlayerProps {
  split: string
  index: number
  field: string
  audio: AudioPreview
}

export function AudioPlayer({ split, index, field, audio }: AudioPlayerProps): ReactNode {
  const active = useViewActive('Browse')
  const [playback, setPlayback] = useState<{ from: number }>()
  const [frame, setFrame] = useState(0)
  const frames = audio.shape.at(-1) ?? 0
  const rate = audio.sampleRate ?? ASSUMED_RATE
  if (playback && !active) setPlayback(undefined)

  useEffect(() => {
    if (!playback) return
    const controller = new AbortController()
    const { signal } = controller
    setFrame(playback.from)
    void call('browse.audioClip', { split, index, field })
      .then(async (clip) => {
        await play(clip, playback.from, signal, setFrame)
        if (!clip.clipped || signal.aborted) return
        const seconds = Math.round(clip.channels[0].length / rate)
        showToast({
          tone: 'info',
          message: `Only the first ${seconds} s of this recording play here.\nReveal its file to hear the rest.`,
        })
      })
      .catch(showError)
      .finally(() => signal.aborted || setPlayback(undefined))
    return () => controller.abort()
  }, [playback, split, index, field, rate])

  const shown = playback ? Math.min(frame, frames) : 0
  return (
    <>
      <div
        className="audio-wave"
        onClick={({ currentTarget, clientX }) => {
          const { left, width } = currentTarget.getBoundingClientRect()
          setPlayback({ from: Math.max(0, Math.floor(((clientX - left) / width) * frames)) })
        }}
      >
        <Waveform envelope={audio.envelope} label={`Waveform of ${field}`} />
        {playback && <span className="audio-playhead" style={{ left: `${(100 * shown) / frames}%` }} />}
      </div>
      <div className="detail-row">
        <Button icon={playback ? Square : Play} onPress={() => setPlayback(playback ? undefined : { from: 0 })}>
          {playback ? 'Stop' : 'Play'}
        </Button>
        <span role="timer">{`${(shown / rate).toFixed(2)} / ${(frames / rate).toFixed(2)} s`}</span>
        <span className="spacer" />
        <span className="muted">{`${rate / 1000} kHz${audio.sampleRate ? '' : ', assumed'}`}</span>
      </div>
    </>
  )
}
