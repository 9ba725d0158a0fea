import { Play, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../ui/index.js'
import type { Playback } from './use-playback.js'
import './sound.css'

interface StripProps {
  playback: Playback
  /** How long the sound that `children` draw lasts. */
  seconds: number
  children: ReactNode
}

/** A picture of sound, which plays from where it is clicked. */
export function Strip({ playback, seconds, children }: StripProps): ReactNode {
  return (
    <div
      className="sound-strip sound-playable"
      onClick={({ currentTarget, clientX }) => {
        const { left, width } = currentTarget.getBoundingClientRect()
        playback.start(Math.max(0, ((clientX - left) / width) * seconds))
      }}
    >
      {children}
      {playback.at !== undefined && (
        <span className="sound-playhead" style={{ left: `${100 * Math.min(1, playback.at / seconds)}%` }} />
      )}
    </div>
  )
}

/** A strip with its button and its time. `note` says what the picture is. */
export function Player({ note, ...strip }: StripProps & { note: ReactNode }): ReactNode {
  const { playback, seconds } = strip
  const isPlaying = playback.at !== undefined
  return (
    <>
      <Strip {...strip} />
      <div className="sound-controls">
        <Button icon={isPlaying ? Square : Play} onPress={() => (isPlaying ? playback.stop() : playback.start(0))}>
          {isPlaying ? 'Stop' : 'Play'}
        </Button>
        <span role="timer">{`${Math.min(playback.at ?? 0, seconds).toFixed(2)} / ${seconds.toFixed(2)} s`}</span>
        <span className="spacer" />
        <span className="muted sound-note">{note}</span>
      </div>
    </>
  )
}
