import { pipelineRow } from '../pipeline-row.js'

export default pipelineRow({ title: 'Photos: resize, centre crop, normalise', recipe: 'evaluation', target: 1.8 })
