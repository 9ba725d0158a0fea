import { readdirSync } from 'node:fs'
import path from 'node:path'
import type { IntervalHistogram } from 'node:perf_hooks'
import { setTimeout as delay } from 'node:timers/promises'
import { Generator } from '../engine/sampling/generator.js'
import { showView, startLoader, type RunningApp } from './app.js'
import { treeMemory } from './process-tree.js'

export interface SoakPlan {
  /** Opened in turn. Each must start shuffled, with no exclusions. */
  datasets: { path: string; length: number }[]
  switches: number
  changesPerSwitch: number
  /** The changes are spread over at least this long. */
  minutes: number
}

export interface Reading {
  /** The proportional set size of all the app's processes. */
  memoryBytes: number
  /** The main process's. */
  threads: number
  files: number
}

export interface SoakResult {
  /** One after each switch's changes, always under the same settings. */
  readings: Reading[]
  longestStallMs: number
  /** Batches that were on show under a config that does not give them. */
  stale: string[]
}

declare global {
  var loopDelay: IntervalHistogram
}

const RESTING = { 'Batch size': 16, Workers: 2, Prefetch: 4 }

/**
 * Edits the config and switches datasets in the real window while the loader runs flat out. After every edit it
 * compares the first batch that appears with the one that the new config gives. Linux only.
 */
export async function soak(
  { electron, page }: RunningApp,
  { datasets, switches, changesPerSwitch, minutes }: SoakPlan,
): Promise<SoakResult> {
  const view = page.locator('.view:not([data-inert])')
  const random = new Generator(1)
  const result: SoakResult = { readings: [], longestStallMs: 0, stale: [] }
  const enter = async (label: string, value: number): Promise<void> => {
    const within = label === 'Seed' ? view : page.getByRole('region', { name: 'Config', exact: true })
    const box = within.getByRole('textbox', { name: label, exact: true })
    await box.fill(String(value))
    await box.press('Enter')
  }
  const shownIndices = async (): Promise<string> => {
    await view
      .getByRole('status', { name: 'Checksum' })
      .filter({ hasText: /^[0-9a-f]{8}$/ })
      .waitFor()
    return view.locator('[data-index]').evaluateAll((samples) => samples.map((one) => one.dataset.index).join())
  }
  const pid = await electron.evaluate(() => {
    globalThis.loopDelay = process.getBuiltinModule('node:perf_hooks').monitorEventLoopDelay({ resolution: 5 })
    loopDelay.enable()
    return process.pid
  })

  const started = performance.now()
  for (let round = 0; round < switches; round++) {
    const dataset = datasets[round % datasets.length]
    await page.evaluate(`window.batchscope.call(-1, 'workspace.open', ${JSON.stringify(dataset.path)})`)
    await page.waitForFunction((name) => document.title.startsWith(name), path.basename(dataset.path))
    await startLoader(page)
    await showView(page, 'Batches')
    const settings = { ...RESTING, Seed: round }
    for (const [label, value] of Object.entries(settings)) await enter(label, value)
    for (let change = 0; change < changesPerSwitch; change++) {
      const label = (['Batch size', 'Workers', 'Seed', 'Prefetch'] as const)[change % 4]
      const most = { 'Batch size': 24, Workers: 4, Seed: 1000, Prefetch: 6 }[label]
      await enter(label, (settings[label] = 1 + ((settings[label] + random.below(most - 1)) % most)))
      const expected = new Generator(settings.Seed).permutation(dataset.length).slice(0, settings['Batch size']).join()
      const shown = await shownIndices()
      if (shown !== expected) result.stale.push(`${JSON.stringify(settings)}: ${shown}`)
      const share = (round * changesPerSwitch + change + 1) / (switches * changesPerSwitch)
      await delay(Math.max(0, started + share * minutes * 60_000 - performance.now()))
    }
    for (const [label, value] of Object.entries(RESTING)) await enter(label, value)
    await shownIndices()
    await showView(page, 'Tune')
    await view.getByRole('group', { name: 'Verdict' }).getByText('Flat out').waitFor()
    const count = (kind: string): number => readdirSync(`/proc/${pid}/${kind}`).length
    result.readings.push({ memoryBytes: treeMemory(pid), threads: count('task'), files: count('fd') })
  }
  return { ...result, longestStallMs: await electron.evaluate(() => loopDelay.max / 1e6) }
}
