import { readFileSync } from 'node:fs'
import path from 'node:path'
import { python, run, scratchFolder } from '../../testing/environment.js'

/** A 16-bit WAV file. `level` gives each sample, from −1 to 1. */
export function wavFile(
  rate: number,
  channels: number,
  frames: number,
  level: (frame: number, channel: number) => number,
) {
  const samples = Int16Array.from({ length: channels * frames }, (_, at) =>
    Math.max(-32_768, Math.min(32_767, Math.round(32_768 * level(Math.floor(at / channels), at % channels)))),
  )
  const format = Uint32Array.of(16, 1 + (channels << 16), rate, 2 * channels * rate, 2 * channels + (16 << 16))
  const parts = ['RIFF....WAVEfmt ', format.buffer, 'data', Uint32Array.of(samples.byteLength).buffer, samples.buffer]
  return Buffer.concat(parts.map((part) => Buffer.from(part as string)))
}

/** Clips that libsndfile wrote, and what it reads from each. */
export function encodedClips() {
  const root = scratchFolder()
  const { status, stdout, stderr } = run(python, [path.join(import.meta.dirname, 'audio_files.py'), root])
  if (status !== 0) throw new Error(stderr)
  return {
    root,
    facts: JSON.parse(stdout) as Record<string, { sampleRate: number; shape: number[] }>,
    file: (name: string) => readFileSync(path.join(root, 'clips', name)),
    read: (name: string) => new Float32Array(new Uint8Array(readFileSync(path.join(root, 'read', name))).buffer),
  }
}

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  let largest = a.length === b.length ? 0 : Infinity
  for (let at = 0; at < a.length; at++) largest = Math.max(largest, Math.abs(a[at] - b[at]))
  return largest
}
