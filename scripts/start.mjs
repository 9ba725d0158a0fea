// npm start [-- PATH]
import path from 'node:path'
import { buildAppIfStale, installDependencies, main, root, runNode, userFolder } from './setup.mjs'

await main(() => {
  installDependencies()
  buildAppIfStale()
  return runNode([path.join(root, 'dist/engine/cli/main.js'), ...process.argv.slice(2)], { cwd: userFolder })
})
