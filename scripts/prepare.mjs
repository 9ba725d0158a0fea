// npm runs this before it packs the project, and twice when it installs from a git URL.
import { buildPackageIfStale, installDependencies, main } from './setup.mjs'

await main(() => {
  if (process.env.npm_command === 'pack' || process.env.npm_command === 'publish') installDependencies()
  buildPackageIfStale()
})
