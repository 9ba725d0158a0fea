import { execFile, spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { cpSync } from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { chromium } from '@playwright/test'
import { projectRoot, scratchFolder } from '../../engine/testing/environment.js'
import { App } from './app.js'
import { shownBatch } from './batches.js'

const NOT_SOURCE = /^(\.git|node_modules|dist|release|test-results)$/

/** Runs a command, and gives what it printed. */
export async function shell(cwd: string, [program, ...args]: string[], env = process.env): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 })).stdout
}

/** The working tree as a new repository, so that nothing here builds over the dist/ that other tests use. */
export async function freshClone(): Promise<string> {
  const clone = scratchFolder()
  cpSync(projectRoot, clone, { recursive: true, filter: (file) => !NOT_SOURCE.test(path.relative(projectRoot, file)) })
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']
  await shell(clone, ['git', 'init', '--quiet'])
  await shell(clone, ['git', 'add', '--all'])
  await shell(clone, ['git', ...identity, 'commit', '--quiet', '--no-verify', '--message=Source'])
  return clone
}

export async function projectWith(specifier: string): Promise<string> {
  const project = scratchFolder({ 'package.json': '{ "private": true, "type": "module" }' })
  await shell(project, ['npm', 'install', specifier])
  return project
}

/** The window of an app that was started with `--remote-debugging-port=0`, once its dataset is open. */
export async function connectedApp(child: ChildProcess): Promise<App> {
  let log = ''
  const address = await new Promise<string>((resolve, reject) => {
    child.stderr!.on('data', (text) => {
      const announced = /DevTools listening on (\S+)\s/.exec((log += String(text)))
      if (announced) resolve(announced[1])
    })
    child.on('error', reject).on('exit', () => reject(new Error(`The app did not start:\n${log}`)))
  })
  const [context] = (await chromium.connectOverCDP(address)).contexts()
  const app = new App()
  app.page = context.pages()[0] ?? (await context.waitForEvent('page'))
  // Another install may be using every core.
  app.page.setDefaultTimeout(180_000)
  await app.page.emulateMedia({ reducedMotion: 'reduce' })
  await app.ready()
  return app
}

/** Starts the app with a user's own command, reads its first batch, and closes its window. */
export async function firstBatchInApp(cwd: string, [program, ...args]: string[]) {
  const switches = ['--remote-debugging-port=0', `--user-data-dir=${scratchFolder()}`]
  const child = spawn(program, [...args, ...switches], { cwd, stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'exit')
  try {
    const app = await connectedApp(child)
    await app.show('Batches')
    const { indices } = await shownBatch(app)
    await app.page.close()
    const [status] = await exited
    return { indices, status }
  } finally {
    child.kill()
  }
}
