// npm run bench -- [ROW...] --photos DIR
import path from 'node:path'
import { announce, runAttached, SetupError } from '../engine/cli/electron/commands.mjs'
import { build, installDependencies, main, root, runOnDisplay, useElectron, userFolder } from './setup.mjs'

await main(() => {
  installDependencies()
  build('engine', 'app')
  const args = [path.join(root, 'dist/bench/main.js'), ...process.argv.slice(2)]
  try {
    useElectron()
    return runOnDisplay(args, userFolder)
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    announce(`Warning: the rows that need the app will fail. ${error.message}`)
    return runAttached(process.execPath, args, { cwd: userFolder })
  }
})
