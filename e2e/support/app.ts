import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { _electron, expect, test, type ElectronApplication, type Locator, type Page } from '@playwright/test'
import type Axe from 'axe-core'
import { projectRoot, scratchFolder } from '../../engine/testing/environment.js'
import type { ViewName } from '../../src/preload/messages.js'

export { expect, test }

export interface LaunchOptions {
  /** A dataset or a config. Without one, the app opens its demo dataset. */
  path?: string
  /** Give the same folder again to test a restart. */
  userData?: string
  cwd?: string
  /** A script that starts the app, in place of the project's own entry. */
  entry?: string
  env?: Record<string, string>
}

interface DialogStubs {
  answers: (string | number | undefined)[]
  asked: string[]
}

declare global {
  var dialogStubs: DialogStubs
  var axe: typeof Axe
}

const load = createRequire(import.meta.url)

function electronBinary(): string {
  const folder = process.env.ELECTRON_OVERRIDE_DIST_PATH
  return folder ? path.join(folder, 'electron') : load('electron')
}

/** Settings under which a run in Tune takes four batches a second, and not all the cores. */
export function pacedUserData(): string {
  const goal = { flatOut: false, stepMs: 250, memoryGiB: 4, ranks: 1, budgetSeconds: 60 }
  return scratchFolder({ 'tune.json': JSON.stringify({ version: 1, data: { goal } }) })
}

/** The real app, with its native dialogs answered by the test. */
export class App {
  electron!: ElectronApplication
  page!: Page
  userData!: string
  /** Console errors and uncaught exceptions in the page. */
  errors: string[] = []

  async launch({
    path: opened,
    userData = scratchFolder(),
    cwd,
    env,
    entry = projectRoot,
  }: LaunchOptions = {}): Promise<this> {
    this.userData = userData
    this.electron = await _electron.launch({
      executablePath: electronBinary(),
      args: [entry, `--user-data-dir=${userData}`, ...(opened ? [opened] : [])],
      env: { ...(process.env as Record<string, string>), ...env },
      cwd,
    })
    this.page = await this.electron.firstWindow()
    this.page.setDefaultTimeout(45_000)
    this.page.on('console', (message) => message.type() === 'error' && this.errors.push(message.text()))
    this.page.on('pageerror', (error) => this.errors.push(error.stack ?? error.message))
    // With no GPU, a spinner would take a good part of a core for as long as a test waits.
    await this.page.emulateMedia({ reducedMotion: 'reduce' })
    await this.stubDialogs()
    await this.page.getByRole('tablist', { name: 'Views' }).waitFor()
    await this.resize(1280, 720)
    return this
  }

  async close(): Promise<void> {
    await this.electron.close()
    expect(this.errors.splice(0)).toEqual([])
  }

  /** The view that is showing. */
  get view(): Locator {
    return this.page.locator('.view:not([data-inert])')
  }

  get sidebar(): Locator {
    return this.page.getByRole('complementary', { name: 'Dataset', exact: true })
  }

  get panel(): Locator {
    return this.page.getByRole('region', { name: 'Config', exact: true })
  }

  get toasts(): Locator {
    return this.page.getByRole('region', { name: 'Notifications' })
  }

  /** Waits until a dataset is open. */
  async ready(): Promise<void> {
    await this.sidebar.getByRole('radiogroup', { name: 'Split' }).waitFor()
  }

  /** Opens a path as a drop would, and waits until it has opened or failed. */
  async open(opened: string): Promise<void> {
    await this.page.evaluate((input) => window.batchscope.call(-1, 'workspace.open', input), opened)
    await expect(this.page).toHaveTitle(`${path.basename(opened)} – Batchscope`)
    await expect(this.view.getByRole('progressbar', { name: /^Opening/ })).toHaveCount(0)
  }

  async show(view: ViewName): Promise<Locator> {
    await this.page.getByRole('tablist', { name: 'Views' }).getByRole('tab', { name: view }).click()
    return this.view
  }

  /** Types into a text or number box, and applies it. */
  async enter(label: string, value: string | number, within: Locator = this.panel): Promise<void> {
    const box = within.getByRole('textbox', { name: label, exact: true })
    await box.fill(String(value))
    await box.press('Enter')
  }

  /** Picks an option of a `Select`. */
  async choose(label: string, option: string, within: Locator = this.panel): Promise<void> {
    const named = within.getByRole('button', { name: new RegExp(`${label}$`) })
    await named.and(this.page.locator('[aria-haspopup="listbox"]')).click()
    await this.page.getByRole('option', { name: option, exact: true }).click()
  }

  /** Queues answers to the next native dialogs: a path, or a button's number. With none queued, a dialog is cancelled. */
  async answerDialogs(...answers: DialogStubs['answers']): Promise<void> {
    await this.electron.evaluate((_electron, queued) => void dialogStubs.answers.push(...queued), answers)
  }

  /** The text of each native dialog since the last call. */
  dialogsShown(): Promise<string[]> {
    return this.electron.evaluate(() => dialogStubs.asked.splice(0))
  }

  clipboard(): Promise<string> {
    return this.electron.evaluate(({ clipboard }) => clipboard.readText())
  }

  /** Clicks an item of the native menu, such as `menu('File', 'Reload Dataset')`. */
  async menu(...labels: string[]): Promise<void> {
    await this.electron.evaluate(({ Menu }, route) => {
      let items = Menu.getApplicationMenu()?.items
      let item
      for (const label of route) {
        item = items?.find((candidate) => candidate.label.replace(/^&/, '') === label)
        items = item?.submenu?.items
      }
      if (!item) throw new Error(`No menu item ${route.join(' > ')}`)
      item.click()
    }, labels)
  }

  async resize(width: number, height: number): Promise<void> {
    await this.page.setViewportSize({ width, height })
  }

  /** Runs axe in both themes. */
  async expectAccessible(): Promise<void> {
    if (!(await this.page.evaluate(() => 'axe' in window)))
      await this.page.evaluate(`${readFileSync(load.resolve('axe-core/axe.min.js'), 'utf8')}; undefined`)
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme })
      const violations = await this.page.evaluate(
        // Preloading fetches the style sheets, which the content security policy forbids.
        async (rules) => (await axe.run({ ...rules, preload: false, resultTypes: ['violations'] })).violations,
        colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {},
      )
      const problems = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
      )
      expect(problems, `axe, ${colorScheme} theme`).toEqual([])
    }
  }

  /** With BATCHSCOPE_SCREENSHOTS naming a folder, saves `NAME-{light,dark}-{1280,1920}.png` there. */
  async screenshots(name: string): Promise<void> {
    const folder = process.env.BATCHSCOPE_SCREENSHOTS
    if (!folder) return
    for (const [width, height] of [
      [1920, 1080],
      [1280, 720],
    ]) {
      await this.resize(width, height)
      for (const colorScheme of ['dark', 'light'] as const) {
        await this.page.emulateMedia({ colorScheme })
        await expect(this.view.locator('[aria-busy="true"]')).toHaveCount(0)
        await this.page.screenshot({ path: path.join(folder, `${name}-${colorScheme}-${width}.png`) })
      }
    }
  }

  private async stubDialogs(): Promise<void> {
    await this.electron.evaluate(({ dialog }) => {
      const stubs: DialogStubs = (globalThis.dialogStubs = { answers: [], asked: [] })
      const stub =
        (reply: (answer: unknown, cancelId?: number) => object) =>
        (...args: unknown[]) => {
          const { title, message, detail, cancelId } = args.at(-1) as Electron.MessageBoxOptions
          stubs.asked.push([title, message, detail].filter(Boolean).join('\n'))
          return Promise.resolve(reply(stubs.answers.shift(), cancelId))
        }
      Object.assign(dialog, {
        showOpenDialog: stub((file) => ({ canceled: !file, filePaths: file ? [file] : [] })),
        showSaveDialog: stub((file) => ({ canceled: !file, filePath: file ?? '' })),
        showMessageBox: stub((button, cancelId) => ({ response: button ?? cancelId })),
      })
    })
  }
}

/** One launch for all the tests of a file or a describe block. Each test fails if the page logged an error. */
export function sharedApp(options: LaunchOptions | (() => LaunchOptions | Promise<LaunchOptions>) = {}): App {
  const app = new App()
  test.beforeAll(async () => void (await app.launch(typeof options === 'function' ? await options() : options)))
  test.afterEach(() => expect(app.errors.splice(0)).toEqual([]))
  test.afterAll(() => app.close())
  return app
}
