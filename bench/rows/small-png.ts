import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({
  title: '32×32 PNG files: padded crop, flip, normalise',
  form: 'small-png',
  recipe: 'small',
  batchSize: 128,
  target: 4,
})
