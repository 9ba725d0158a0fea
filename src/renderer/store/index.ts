export { useDataset, type CurrentDataset } from './dataset.js'
export { showView, useViewActive } from './layout.js'
export { showError, showToast } from './toasts.js'
export { editConfig, editSettings, redo, setSplit, undo } from './workspace.js'
