import { writeFileSync } from 'node:fs'
import path from 'node:path'

const LINUX_COMMAND = `#!/bin/sh
folder=$(dirname "$(readlink -f "$0")")
exec /bin/sh "$folder/resources/app/engine/cli/electron/explain-sandbox.sh" "$folder/batchscope-app" "$@"
`

/**
 * Puts a script in front of the Linux executable, which can say why Chromium's sandbox did not start.
 * @param {import('electron-builder').AfterPackContext} context
 */
function addLinuxCommand({ electronPlatformName, appOutDir }) {
  if (electronPlatformName === 'linux')
    writeFileSync(path.join(appOutDir, 'batchscope'), LINUX_COMMAND, { mode: 0o755 })
}

/** @type {import('electron-builder').Configuration} */
export const builderConfig = {
  appId: 'org.batchscope.app',
  productName: 'Batchscope',
  // Worker threads, exported scripts and the Python client read the engine's files with plain Node.
  asar: false,
  // The packages are already chosen, and the native ones come prebuilt for Node-API, which Electron shares with Node.
  beforeBuild: () => Promise.resolve(false),
  electronFuses: {
    // Exports and the Python client run the engine with the app's executable.
    runAsNode: true,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    resetAdHocDarwinSignature: true,
  },
  afterPack: addLinuxCommand,
  files: ['**', { from: 'node_modules', to: 'node_modules' }],
  publish: null,
  icon: 'assets/icon.png',
  linux: { target: ['AppImage', 'tar.gz'], executableName: 'batchscope-app', category: 'Development' },
  mac: { target: ['dmg'], category: 'public.app-category.developer-tools' },
  win: { target: ['nsis'] },
}
