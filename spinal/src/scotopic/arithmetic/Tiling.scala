package scotopic.arithmetic

import spinal.core._

/** A plan for an unsigned product: tiles that each fit one DSP48E2, then a registered tree of two-input adders.
  *
  * A full tile's product is as wide as the step from tile (i, j) to tile (i + 1, j + 1). The tiles of a diagonal
  * therefore concatenate into one row with no adder, and m x n tiles leave m + n - 1 rows.
  */
case class Tiling(xBits: Int, yBits: Int) {
  import Tiling._

  private val tiles = for (x <- slices(xBits, xTileBits); y <- slices(yBits, yTileBits)) yield Tile(x, y)

  /** Tiles that do not overlap, lowest first. A single line of tiles needs only its even and its odd ones. */
  private val rows: Seq[Seq[Tile]] = {
    def row(tile: Tile) = if (yBits <= yTileBits) tile.diagonal % 2 else tile.diagonal
    tiles.groupBy(row).toSeq.sortBy(_._1).map(_._2.sortBy(_.offset))
  }

  val latency: Int = 1 + log2Up(rows.size)

  /** The product, `latency` cycles later. `enable(n)` says that the operands were valid n cycles ago. */
  def multiply(x: UInt, y: UInt, enable: Int => Bool): UInt = {
    require(x.getWidth == xBits && y.getWidth == yBits)
    val leaves = rows.map(_.map { tile =>
      val product = x(tile.x.low, tile.x.bits bits) * y(tile.y.low, tile.y.bits bits)
      Term(RegNextWhen(product, enable(0)), tile.offset, tile.maximum)
    }.reduce(_ below _))
    val root = (1 until latency).foldLeft(leaves) { (terms, level) =>
      // Terms of like width share an adder, and the narrowest waits when one is left over.
      val sums = terms.sortBy(-_.value.getWidth).grouped(2).map(_.reduce(_ + _))
      sums.map(sum => sum.copy(value = RegNextWhen(sum.value, enable(level)))).toSeq
    }
    root.head.value.resize(xBits + yBits)
  }
}

object Tiling {

  /** The DSP48E2 multiplies 27 by 18 bits, signs included. */
  private val xTileBits = 26
  private val yTileBits = 17

  private case class Slice(index: Int, low: Int, bits: Int) {
    def maximum: BigInt = (BigInt(1) << bits) - 1
  }

  private def slices(bits: Int, step: Int): Seq[Slice] =
    (0 until bits by step).map(low => Slice(low / step, low, step.min(bits - low)))

  private case class Tile(x: Slice, y: Slice) {
    def offset: Int = x.low + y.low
    def diagonal: Int = x.index - y.index
    def maximum: BigInt = x.maximum * y.maximum
  }

  /** value * 2^offset, where value is at most `maximum`. */
  private case class Term(value: UInt, offset: Int, maximum: BigInt) {
    private def bound(that: Term): BigInt = maximum + (that.maximum << (that.offset - offset))

    /** The sum with a term that starts above this one's last bit. */
    def below(that: Term): Term = {
      require(that.offset >= offset + value.getWidth)
      Term(that.value @@ value.resize(that.offset - offset), offset, bound(that))
    }

    def +(that: Term): Term =
      if (that.offset < offset) that + this
      else if (that.offset >= offset + value.getWidth) below(that)
      else {
        val passing = that.offset - offset
        val sumBits = bound(that).bitLength - passing
        val sum = value.above(passing).resize(sumBits) + that.value.resize(sumBits)
        Term(sum @@ value.resize(passing), offset, bound(that))
      }
  }
}
