export interface Measurement {
  value: number
  /** What was delivered, such as counts and checksums. Every contender must report the same. */
  work: string
}

export interface Contender {
  name: string
  measure(): Promise<Measurement>
}

export interface Comparison {
  title: string
  unit: string
  /** Whether a higher or a lower value wins. Ratios are turned so that above 1 means that `ours` is better. */
  better: 'higher' | 'lower'
  ours: Contender
  peers: (Contender & { target?: number })[]
}

export interface BenchContext {
  /** An image folder of about 2,000 files, or so many times that, copied from `--photos`. */
  photos(times?: number): string
  /** A dataset in COCO's own layout, with `train2017`. */
  coco(): string
  /** The Fashion-MNIST folder. */
  fashionMnist(): string
  /** A Python with torch. */
  python(): string
  /** A folder that is removed when the benchmark ends. */
  scratch: string
  /** With `--quick`, rows shrink their input to check that they run. The figures then mean nothing. */
  quick: boolean
  /** Measures the contenders in alternation, and prints each median ratio with its spread. */
  compare(comparison: Comparison): Promise<void>
  /** Prints a figure that has no peer. */
  report(title: string, text: string): void
}

/** A file in `rows/` exports one of these as its default, and the file's name selects it on the command line. */
export type BenchRow = (context: BenchContext) => Promise<void>
