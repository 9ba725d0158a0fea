// npm run bench -- [ROW...] --photos DIR
import path from 'node:path'
import { build, installDependencies, main, root, runNode, useElectron, userFolder } from './setup.mjs'

await main(async () => {
  installDependencies()
  build()
  const needsDisplay = await useElectron().then(
    () => true,
    (/** @type {Error} */ error) =>
      void console.error(`Warning: the rows that need the app will fail. ${error.message}`),
  )
  return runNode([path.join(root, 'dist/bench/main.js'), ...process.argv.slice(2)], { cwd: userFolder, needsDisplay })
})
