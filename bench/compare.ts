import { median } from '../engine/tune/measure/median.js'
import type { Comparison } from './row.js'
import { withSpread } from './statistics.js'

/** Each round measures every contender once, in an order that alternates, so that drift favours nobody. */
export async function compare({ title, unit, better, ours, peers }: Comparison, rounds: number): Promise<string> {
  const contenders = [ours, ...peers]
  const values = new Map(contenders.map((contender) => [contender, [] as number[]]))
  for (let round = 0; round < rounds; round++) {
    const work = new Map<string, string>()
    for (const contender of round % 2 ? contenders.toReversed() : contenders) {
      const measured = await contender.measure()
      values.get(contender)!.push(measured.value)
      work.set(measured.work, contender.name)
    }
    if (work.size > 1) {
      throw new Error(`${title}: the work differed.\n${[...work].map(([what, who]) => `${who}: ${what}`).join('\n')}`)
    }
  }
  const own = values.get(ours)!
  const lines = peers.map((peer) => {
    const theirs = values.get(peer)!
    const ratios = own.map((value, round) => (better === 'higher' ? value / theirs[round] : theirs[round] / value))
    const verdict = peer.target ? `, target ${peer.target}× ${median(ratios) >= peer.target ? 'met' : 'MISSED'}` : ''
    return `  ${peer.name}: ${withSpread(theirs, ` ${unit}`)}; ratio ${withSpread(ratios, '×')}${verdict}`
  })
  return [title, `  ${ours.name}: ${withSpread(own, ` ${unit}`)}`, ...lines].join('\n')
}
