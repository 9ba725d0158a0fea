import { mkdtempSync } from 'node:fs'
import path from 'node:path'
import { _electron, type ElectronApplication, type Page } from '@playwright/test'
import { electronCommand } from '../engine/cli/electron/launch.js'
import { hasDisplay } from '../engine/cli/electron/system.js'
import { packageRoot } from '../engine/runtime/locations.js'
import type { BenchContext } from './row.js'

export interface RunningApp {
  electron: ElectronApplication
  page: Page
}

/** Runs `use` on the real app, opened on a dataset or config with fresh settings. */
export async function withApp<Result>(
  context: BenchContext,
  opened: string,
  use: (app: RunningApp) => Promise<Result>,
): Promise<Result> {
  if (!hasDisplay()) throw new Error('This row needs a display. "npm run bench" provides one.')
  const userData = `--user-data-dir=${mkdtempSync(path.join(context.scratch, 'app-'))}`
  const { program, args, env } = electronCommand([packageRoot, userData, opened])
  const electron = await _electron.launch({ executablePath: program, args, env: env as Record<string, string> })
  try {
    const page = await electron.firstWindow()
    page.setDefaultTimeout(120_000)
    await page.getByRole('radiogroup', { name: 'Split' }).waitFor()
    return await use({ electron, page })
  } finally {
    await electron.close()
  }
}

export async function showView(page: Page, name: string): Promise<void> {
  await page.getByRole('tablist', { name: 'Views' }).getByRole('tab', { name }).click()
}

/** Starts the Tune view's live run. */
export async function startLoader(page: Page): Promise<void> {
  await showView(page, 'Tune')
  await page.getByRole('button', { name: 'Run', exact: true }).click()
}
