export { collate, type CollateOptions } from './collate/collate.js'
export { stack } from './collate/stack.js'
export { readConfigFile } from './config/file.js'
export type { ConfigInput as Config } from './config/schema.js'
export { concat } from './dataset/concat.js'
export type { Dataset } from './dataset/dataset.js'
export type { UserDataset } from './dataset/module-dataset.js'
export type { Field, Sample, Value } from './dataset/sample.js'
export { SharedMemoryDataset } from './dataset/shared-memory-dataset.js'
export { subset } from './dataset/subset.js'
export { TensorDataset } from './dataset/tensor-dataset.js'
export { BatchscopeError, type ErrorCode } from './errors/errors.js'
export {
  DataLoader,
  openLoader,
  type DataLoaderOptions,
  type Loader,
  type OpenLoaderOptions,
} from './loader/data-loader.js'
export { moduleDataset, openDataset, stratifiedSplit, type DatasetOptions } from './loader/datasets.js'
export type { Collator } from './loader/batch/module-collator.js'
export { Stream } from './loader/stream.js'
export type { Batch, LoaderMetrics, LoaderState, SkippedSample } from './loader/types.js'
export { sampleSeed } from './sampling/seed.js'
export { randomSplit } from './sampling/split.js'
export type { DType } from './tensor/dtype.js'
export { Tensor, type Quantization } from './tensor/tensor.js'
export type { Transform, TransformContext } from './ops/module.js'
