import { useEffect, useEffectEvent, useState } from 'react'
import type { AudioClip } from '../../../engine/inspect/preview/preview-types.js'
import { showError, showToast } from '../store/index.js'

/** For bare samples, whose dataset gives no rate. */
export const ASSUMED_RATE = 16_000

/** Plays until the clip ends or `signal` aborts, and reports the second that it has reached. */
async function play(
  clip: AudioClip,
  from: number,
  signal: AbortSignal,
  onTime: (seconds: number) => void,
): Promise<void> {
  const { channels, sampleRate = ASSUMED_RATE } = clip
  const firstFrame = Math.floor(from * sampleRate)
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
  const timer = setInterval(() => onTime(from + context.currentTime - started), 30)
  await new Promise((resolve) => {
    source.onended = resolve
    signal.addEventListener('abort', resolve)
  })
  clearInterval(timer)
  await context.close()
}

export interface Playback {
  /** The second that is playing. Undefined in silence. */
  at?: number
  start: (from: number) => void
  stop: () => void
}

/** Ends whichever clip is playing, since two at once could not be told apart. */
let stopOther: (() => void) | undefined

/** Fetches its clip each time that it starts, and stops once its view is not `active`. */
export function usePlayback(fetchClip: () => Promise<AudioClip>, active: boolean): Playback {
  const [playback, setPlayback] = useState<{ from: number }>()
  const [at, setAt] = useState(0)
  const fetchNow = useEffectEvent(fetchClip)
  const stop = (): void => setPlayback(undefined)
  if (playback && !active) stop()

  useEffect(() => {
    if (!playback) return
    const controller = new AbortController()
    const { signal } = controller
    void fetchNow()
      .then(async (clip) => {
        await play(clip, playback.from, signal, setAt)
        if (!clip.clipped || signal.aborted) return
        const seconds = Math.round(clip.channels[0].length / (clip.sampleRate ?? ASSUMED_RATE))
        showToast({
          tone: 'info',
          message: `Only the first ${seconds} s of this recording play here.\nReveal its file to hear the rest.`,
        })
      })
      .catch(showError)
      .finally(() => signal.aborted || setPlayback(undefined))
    return () => controller.abort()
  }, [playback])

  const start = (from: number): void => {
    stopOther?.()
    stopOther = stop
    setAt(from)
    setPlayback({ from })
  }
  return { at: playback && at, start, stop }
}
