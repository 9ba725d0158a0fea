import { hsl, type Canvas, type Point, type Random } from './canvas.js'

type Scene = (canvas: Canvas, random: Random) => void

const TURN = 2 * Math.PI
const WHITE = hsl(0, 0, 1)

function somewhere({ width, height }: Canvas, random: Random, margin = 0): Point {
  return [random(margin, 1 - margin) * width, random(margin, 1 - margin) * height]
}

function round(radius: number): Point {
  return [radius, radius]
}

function sun(canvas: Canvas, centre: Point, radius: number, hue: number): void {
  const glow = hsl(hue, 1, 0.85)
  canvas.ellipse(centre, round(radius * 3), glow, glow, { softness: radius * 3, opacity: 0.7 })
  canvas.ellipse(centre, round(radius), hsl(hue, 1, 0.96), hsl(hue, 1, 0.86), { angle: TURN / 4 })
}

/** A line of summed waves. `fold` shapes each one: its absolute value makes peaks. */
function ridge(random: Random, base: number, height: number, length: number, fold: (wave: number) => number) {
  const phases = [1, 2.3, 5.1, 11.7].map((octave) => ({ octave, phase: random(0, TURN) }))
  return (x: number): number =>
    phases.reduce(
      (y, { octave, phase }) => y + (fold(Math.sin((x * octave) / length + phase)) * height) / octave ** 1.2,
      base,
    )
}

const blossoms: Scene = (canvas, random) => {
  const leaf = random(90, 200)
  canvas.sky(hsl(leaf, 0.45, random(0.2, 0.55)), hsl(leaf + 30, 0.55, random(0.08, 0.25)))
  for (let count = 0; count < 14; count++) {
    const light = hsl(leaf + random(-50, 20), 0.6, random(0.4, 0.75))
    canvas.ellipse(somewhere(canvas, random), round(random(14, 55)), light, light, { softness: 12, opacity: 0.3 })
  }
  const hue = random(-90, 55)
  for (const radius of [random(35, 55), random(45, 70), random(85, 125)]) {
    const [x, y] = somewhere(canvas, random, radius > 80 ? 0.3 : 0.08)
    const petals = Math.floor(random(6, 14))
    const start = random(0, TURN)
    for (const [layer, length] of [radius / 2, radius / 2.7].entries()) {
      for (let petal = 0; petal < petals; petal++) {
        const angle = start + ((petal + layer / 2) * TURN) / petals
        const centre: Point = [x + Math.cos(angle) * length, y + Math.sin(angle) * length]
        const tip = hsl(hue + 14, 0.95, 0.72 + layer * 0.14)
        canvas.ellipse(centre, [length, (length * 3.4) / petals], hsl(hue - 12, 0.85, 0.36), tip, { angle })
      }
    }
    canvas.ellipse([x, y], round(radius / 5.5), hsl(50, 1, 0.68), hsl(28, 0.9, 0.4), { angle: 1 })
  }
}

const mountains: Scene = (canvas, random) => {
  const { width, height } = canvas
  const hue = random(170, 330)
  const horizon = random(-10, 50)
  canvas.sky(hsl(hue, 0.6, random(0.35, 0.7)), hsl(horizon, 0.95, 0.78), height * 0.6)
  sun(canvas, [random(0.12, 0.88) * width, random(0.15, 0.35) * height], random(14, 32), horizon)
  const start = random(0.22, 0.42)
  for (let layer = 0; layer < 4; layer++) {
    const skyline = ridge(random, (start + layer * 0.14) * height, random(35, 70), random(45, 110), Math.abs)
    const lightness = 0.58 - layer * 0.15
    canvas.below(skyline, hsl(hue, 0.36, lightness), hsl(hue + 20, 0.42, lightness + 0.16), height / 3)
  }
}

const planets: Scene = (canvas, random) => {
  const space = random(210, 300)
  canvas.sky(hsl(space, 0.6, 0.07), hsl(space + 35, 0.55, random(0.12, 0.3)))
  const nebula = hsl(space + random(-60, 80), 0.8, 0.55)
  canvas.ellipse(somewhere(canvas, random), [240, 110], nebula, nebula, {
    angle: random(0, TURN),
    softness: 110,
    opacity: 0.5,
  })
  for (let count = 0; count < 70; count++) {
    canvas.ellipse(somewhere(canvas, random), round(random(0.9, 2.2)), WHITE, WHITE, { opacity: random(0.4, 1) })
  }
  const angle = random(0, TURN)
  for (const radius of [random(8, 16), random(14, 30), random(55, 100)]) {
    const centre = somewhere(canvas, random, radius > 50 ? 0.3 : 0.1)
    const hue = random(0, 360)
    const halo = hsl(hue, 0.9, 0.7)
    canvas.ellipse(centre, round(radius * 1.3), halo, halo, { softness: radius * 0.6, opacity: 0.5 })
    canvas.ellipse(centre, round(radius), hsl(hue, 0.95, 0.74), hsl(hue + 50, 0.7, 0.1), { angle })
  }
}

/** `horizon` is a share of the height. */
export function seascape(canvas: Canvas, random: Random, horizon?: number): void {
  const { width, height } = canvas
  const sea = random(170, 220)
  const light = random(0, 55)
  const start = horizon ?? random(0.25, 0.55)
  canvas.sky(hsl(sea + random(0, 50), 0.7, random(0.55, 0.8)), hsl(light, 0.95, 0.84), height * start)
  sun(canvas, [random(0.1, 0.9) * width, random(0.4, 0.95) * start * height], random(16, 36), light)
  for (let layer = 0; layer < 6; layer++) {
    const base = (start + ((1 - start) * layer) / 6) * height
    const crest = ridge(random, base, 1 + layer * random(1.5, 3.5), 14 + layer * random(4, 9), (wave) => wave)
    canvas.below(
      crest,
      hsl(sea - 12, 0.7, 0.76 - layer * 0.05),
      hsl(sea + 10, 0.8, 0.46 - layer * 0.06),
      14 + layer * 6,
    )
  }
}

/** One for each class of the demo dataset. */
export const SCENES = { blossoms, mountains, planets, waves: seascape }
