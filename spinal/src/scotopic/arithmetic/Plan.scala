package scotopic.arithmetic

/** How an unsigned product is made of DSPs. It is plain data, which [[Product]] turns into hardware. */
sealed trait Plan {
  def xBits: Int
  def yBits: Int
  def dsps: Int

  /** Cycles from the factors to the register that holds the product. */
  def latency: Int
}

object Plan {

  /** The sums before all levels share one cycle, and a fourth would not fit it. */
  private val mostLevels = 3

  /** The plan with the fewest DSPs. */
  def apply(xBits: Int, yBits: Int)(implicit family: Family): Karatsuba =
    (1 to mostLevels).map(Karatsuba(xBits, yBits, _)).minBy(_.dsps)
}

/** Three products of half the size: of the low halves, of the high halves, and of the halves' sums. */
case class Karatsuba(xBits: Int, yBits: Int, levels: Int)(implicit family: Family) extends Plan {
  val split: Int = ((xBits.max(yBits) + 1) / 2).min(xBits.min(yBits) - 1)

  private def part(x: Int, y: Int): Plan =
    if (levels == 1 || x.min(y) <= family.aBits) Tiling.best(x, y) else Karatsuba(x, y, levels - 1)
  val bottom: Plan = part(split, split)
  val top: Plan = part(xBits - split, yBits - split)
  val middle: Plan = part(split.max(top.xBits) + 1, split.max(top.yBits) + 1)

  val dsps: Int = bottom.dsps + top.dsps + middle.dsps
  val latency: Int = Seq(bottom, top, middle).map(_.latency).max + 1
}

/** Chains of DSPs that cover every pair of bits once. The chains' results are added in the fabric. */
case class Tiling(xBits: Int, yBits: Int, chains: Seq[Chain]) extends Plan {
  val dsps: Int = chains.map(_.pieces.size).sum

  /** The cycle in which every chain's result is there. */
  val ready: Int = chains.map(_.pieces.size / Chain.perCycle).max.max(1)

  /** With a register on either side. */
  val latency: Int = ready + 2
}

object Tiling {

  /** Each slice of x times all of y is a chain, which is cut after `longest` DSPs. */
  def apply(xBits: Int, yBits: Int, longest: Int)(implicit family: Family): Tiling = {
    val chains = Slice.cut(xBits, family.aBits).flatMap { slice =>
      // A last slice that fits the narrow port lets y take the wide one.
      val step = if (slice.bits <= Dsp.bBits) family.aBits else Dsp.bBits
      Slice.cut(yBits, step).grouped(longest).map(Chain(slice, _, step))
    }
    Tiling(xBits, yBits, chains)
  }

  def best(xBits: Int, yBits: Int)(implicit family: Family): Tiling = Tiling(xBits, yBits, Chain.longest)
}

case class Slice(low: Int, bits: Int) {
  def maximum: BigInt = (BigInt(1) << bits) - 1
}

object Slice {
  def cut(bits: Int, step: Int): Seq[Slice] = (0 until bits by step).map(low => Slice(low, step.min(bits - low)))
}

/** A slice of x times neighbouring pieces of y. Each DSP adds the result of the one before, less `step` low bits. */
case class Chain(x: Slice, pieces: Seq[Slice], step: Int) {
  val y: Slice = Slice(pieces.head.low, pieces.map(_.bits).sum)
}

object Chain {

  /** The DSPs that a signal passes in one cycle. */
  val perCycle: Int = 2

  /** The later ones wait a cycle in their product's register. */
  val longest: Int = 2 * perCycle
}
