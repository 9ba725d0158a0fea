/** @type {import('electron-builder').Configuration} */
export const builderConfig = {
  appId: 'org.batchscope.app',
  productName: 'Batchscope',
  // Worker threads, exported scripts and the Python client read the engine's files with plain Node.
  asar: false,
  // The native modules come prebuilt, for Node-API, which Electron shares with Node.
  npmRebuild: false,
  publish: null,
  icon: 'assets/icon.png',
  linux: { target: ['AppImage', 'tar.gz'], executableName: 'batchscope', category: 'Development' },
  mac: { target: ['dmg'], category: 'public.app-category.developer-tools' },
  win: { target: ['nsis'] },
}
