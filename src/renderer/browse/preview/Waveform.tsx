import { useMemo, type ReactNode } from 'react'

function outline(envelope: Float32Array): string {
  const count = envelope.length / 2
  const point = (at: number, level: number): string => `${at + 0.5},${(-Math.max(-1, Math.min(1, level))).toFixed(3)}`
  const highs = Array.from({ length: count }, (_, at) => point(at, envelope[2 * at + 1]))
  const lows = Array.from({ length: count }, (_, at) => point(at, envelope[2 * at]))
  return `M0,0 ${highs.join(' ')} ${count},0 ${lows.reverse().join(' ')}Z`
}

/** Drawn against full scale, so that quiet and clipped recordings stand out. */
export function Waveform({ envelope, label }: { envelope: Float32Array; label?: string }): ReactNode {
  const path = useMemo(() => outline(envelope), [envelope])
  return (
    <svg
      className="waveform"
      viewBox={`0 -1.1 ${envelope.length / 2 || 1} 2.2`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      <path d={path} />
    </svg>
  )
}
