export { checkWeights } from './samplers/weighted.js'
