/** Heard only on the hidden window's own `webContents`, never on `ipcMain`. */
export const GPU_CHANNELS = { open: 'gpu:open', request: 'gpu:request', report: 'gpu:report' } as const
