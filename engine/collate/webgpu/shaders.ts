import { WEIGHT_BITS } from '../../ops/picture/taps.js'

export const WORKGROUP_SIZE = 64
export const ENTRY_POINTS = ['filterRows', 'filterColumns', 'stackTensors'] as const
export type EntryPoint = (typeof ENTRY_POINTS)[number]

/** The words before the first sample's record, and in each record. image-piece.ts fills them. */
export const IMAGE_HEADER_WORDS = 6
export const IMAGE_RECORD_WORDS = 10
export const TENSOR_HEADER_WORDS = 6

// Only integer arithmetic: every GPU gives the same bytes as the CPU, and float16 needs no `shader-f16`.
// Each entry point strides over its items, so a dispatch may have fewer threads than there are items.
export const SHADERS = /* wgsl */ `
@group(0) @binding(0) var<storage, read> table: array<u32>;
@group(0) @binding(1) var<storage, read> input: array<u32>;
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

const GROUP = ${WORKGROUP_SIZE}u;
const WEIGHT_BITS = ${WEIGHT_BITS}u;
const HALF = ${1 << (WEIGHT_BITS - 1)}i;

fn readInput(at: u32, bytes: u32) -> u32 {
  return extractBits(input[at / 4u], (at % 4u) * 8u, bytes * 8u);
}

fn toLevel(sum: i32) -> u32 {
  return u32(clamp((sum + HALF) >> WEIGHT_BITS, 0, 255));
}

struct Batch { channels: u32, height: u32, width: u32, itemBytes: u32, items: u32, valuesAt: u32 }

fn batchHeader() -> Batch {
  return Batch(table[0], table[1], table[2], table[3], table[4], table[5]);
}

struct Image {
  inputAt: u32, rows: u32, channelStride: u32, rowStride: u32, columnStride: u32,
  scratchAt: u32, xTapsAt: u32, xCount: u32, yTapsAt: u32, yCount: u32,
}

fn imageRecord(sample: u32) -> Image {
  let at = ${IMAGE_HEADER_WORDS}u + sample * ${IMAGE_RECORD_WORDS}u;
  return Image(
    table[at], table[at + 1u], table[at + 2u], table[at + 3u], table[at + 4u],
    table[at + 5u], table[at + 6u], table[at + 7u], table[at + 8u], table[at + 9u],
  );
}

// Resamples, flips and pads along x. Each word of scratch holds up to four channels of one pixel.
@compute @workgroup_size(GROUP)
fn filterRows(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let batch = batchHeader();
  let image = imageRecord(id.y);
  let words = (batch.channels + 3u) / 4u * image.rows * batch.width;
  for (var word = id.x; word < words; word += groups.x * GROUP) {
    let x = word % batch.width;
    let row = word / batch.width % image.rows;
    let firstChannel = word / batch.width / image.rows * 4u;
    let lanes = min(4u, batch.channels - firstChannel);
    let taps = image.xTapsAt + x * (image.xCount + 1u);
    let start = image.inputAt + firstChannel * image.channelStride + row * image.rowStride;
    var packed = 0u;
    for (var lane = 0u; lane < lanes; lane++) {
      var at = start + lane * image.channelStride + table[taps] * image.columnStride;
      var sum = 0;
      for (var tap = 1u; tap <= image.xCount; tap++) {
        let weight = bitcast<i32>(table[taps + tap]);
        if (weight != 0) { sum += weight * i32(readInput(at, 1u)); }
        at += image.columnStride;
      }
      packed |= toLevel(sum) << (lane * 8u);
    }
    scratch[image.scratchAt + word] = packed;
  }
}

fn imageItem(batch: Batch, item: u32) -> u32 {
  let x = item % batch.width;
  let y = item / batch.width % batch.height;
  let plane = item / batch.width / batch.height;
  let channel = plane % batch.channels;
  let image = imageRecord(plane / batch.channels);
  let taps = image.yTapsAt + y * (image.yCount + 1u);
  var at = image.scratchAt + (channel / 4u * image.rows + table[taps]) * batch.width + x;
  var sum = 0;
  for (var tap = 1u; tap <= image.yCount; tap++) {
    let weight = bitcast<i32>(table[taps + tap]);
    if (weight != 0) { sum += weight * i32(extractBits(scratch[at], channel % 4u * 8u, 8u)); }
    at += batch.width;
  }
  return table[batch.valuesAt + channel * 256u + toLevel(sum)];
}

// The same along y, then normalises, casts and stacks as planes. A word of output may span two samples.
@compute @workgroup_size(GROUP)
fn filterColumns(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let batch = batchHeader();
  let perWord = 4u / batch.itemBytes;
  for (var word = id.x; word * perWord < batch.items; word += groups.x * GROUP) {
    var packed = 0u;
    for (var lane = 0u; lane < min(perWord, batch.items - word * perWord); lane++) {
      packed |= imageItem(batch, word * perWord + lane) << (lane * batch.itemBytes * 8u);
    }
    output[word] = packed;
  }
}

// Copies bits, so it serves every dtype. An item is at most a word: 64-bit elements get one more axis, of two.
@compute @workgroup_size(GROUP)
fn stackTensors(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let rank = table[0];
  let itemBytes = table[1];
  let items = table[2];
  let itemsPerSample = table[3];
  let shapeAt = ${TENSOR_HEADER_WORDS}u;
  let perWord = 4u / itemBytes;
  for (var word = id.x; word * perWord < items; word += groups.x * GROUP) {
    var packed = table[4u + word % 2u];
    for (var lane = 0u; lane < min(perWord, items - word * perWord); lane++) {
      let item = word * perWord + lane;
      let record = shapeAt + rank + item / itemsPerSample * (rank + 1u);
      var rest = item % itemsPerSample;
      var source = 0u;
      var stride = 1u;
      var inside = true;
      for (var axis = rank; axis > 0u; axis--) {
        let padded = table[shapeAt + axis - 1u];
        let size = table[record + axis];
        inside = inside && rest % padded < size;
        source += rest % padded * stride;
        stride *= size;
        rest /= padded;
      }
      if (inside) {
        let bits = readInput(table[record] + source * itemBytes, itemBytes);
        packed = insertBits(packed, bits, lane * itemBytes * 8u, itemBytes * 8u);
      }
    }
    output[word] = packed;
  }
}
`
