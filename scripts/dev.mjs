// npm run dev [-- PATH] reloads the page as its source changes, and restarts the app as the rest does.
import path from 'node:path'
import {
  buildAppIfStale,
  ELECTRON_VITE,
  installDependencies,
  main,
  root,
  runNode,
  useElectron,
  userFolder,
} from './setup.mjs'

await main(async () => {
  installDependencies()
  buildAppIfStale()
  await useElectron()
  const sandbox = process.getuid?.() === 0 ? ['--noSandbox'] : []
  const appArguments = process.argv
    .slice(2)
    .map((word) => (word.startsWith('-') ? word : path.resolve(userFolder, word)))
  return runNode([ELECTRON_VITE, 'dev', '--watch', '--logLevel=warn', ...sandbox, '--', ...appArguments], { cwd: root })
})
