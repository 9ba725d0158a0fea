import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { expect, test } from './support/app.js'
import { connectedApp, freshClone } from './support/installed.js'

test.skip(process.platform !== 'linux', 'This test starts the Linux app.')

test('npm run dev shows an edit without losing the state of the page', async () => {
  const clone = await freshClone()
  symlinkSync(path.join(projectRoot, 'node_modules'), path.join(clone, 'node_modules'))
  const data = scratchFolder({ 'rows.csv': 'a,b\n1,2\n' })
  const switches = ['--remote-debugging-port=0', `--user-data-dir=${scratchFolder()}`]
  const child = spawn('npm', ['run', 'dev', '--prefix', clone, '--', 'rows.csv', ...switches], {
    cwd: data,
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  })
  const exited = once(child, 'exit')
  try {
    const { page } = await connectedApp(child)
    await expect(page).toHaveTitle('rows.csv – Batchscope')
    await page.evaluate(() => (document.body.dataset.mark = 'kept'))
    appendFileSync(path.join(clone, 'src/renderer/ui/base.css'), 'body { outline-offset: 7px }')
    await expect(page.locator('body')).toHaveCSS('outline-offset', '7px')
    await expect(page.locator('body')).toHaveAttribute('data-mark', 'kept')
  } finally {
    process.kill(-child.pid!, 'SIGTERM')
    await exited
  }
})
