// npm start [-- PATH]
import path from 'node:path'
import { runAttached } from '../engine/cli/electron/commands.mjs'
import { build, installDependencies, main, root, userFolder } from './setup.mjs'

await main(() => {
  installDependencies()
  build('engine', 'app')
  const cli = path.join(root, 'dist/engine/cli/main.js')
  return runAttached(process.execPath, [cli, ...process.argv.slice(2)], { cwd: userFolder })
})
