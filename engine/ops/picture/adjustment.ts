/** One change of an image's colours, as Pillow makes it. */
export type Adjustment =
  /** A factor of 1 changes nothing. For hue it is the share of the circle to turn by. */
  | { kind: 'brightness' | 'contrast' | 'saturation' | 'sharpness' | 'hue'; factor: number }
  | { kind: 'grey' | 'autoContrast' | 'equalize' }
  | { kind: 'posterize'; bits: number }
  | { kind: 'solarize'; threshold: number }
  | { kind: 'permute'; order: ArrayLike<number> }
