package scotopic.arithmetic

import spinal.core._

/** The sizes and latencies of a [[Multiplier]]. */
case class MultiplierShape(xBits: Int, yBits: Int) {
  val split: Int = xBits / 2
  val bottom: Tiling = Tiling(split, split)
  val top: Tiling = Tiling(xBits - split, yBits - split)
  val middle: Tiling = Tiling(top.xBits + 1, top.yBits + 1)
  require(Seq(bottom, top).forall(_.latency == middle.latency), "the three products must take equally long")

  /** Cycles from the operands to the product's low `yBits` bits. The rest follows a cycle later. */
  val lowLatency: Int = middle.latency + 3
  val highLatency: Int = lowLatency + 1
}

/** An unsigned product every cycle, by one level of Karatsuba over DSP tiles.
  *
  * The product leaves in two halves, a cycle apart, so that no carry chain is much longer than a word.
  */
class Multiplier(shape: MultiplierShape) extends Component {
  import shape._

  val io = new Bundle {
    val valid = in(Bool())
    val x = in(UInt(xBits bits))
    val y = in(UInt(yBits bits))
    val low = out(UInt(yBits bits))
    val high = out(UInt(xBits bits))
  }

  val valid = new Timeline(io.valid, lowLatency)
  val (x0, x1) = (io.x.resize(split), io.x.above(split))
  val (y0, y1) = (io.y.resize(split), io.y.above(split))

  private val tiled = middle.latency
  val z0 = bottom.multiply(x0, y0, valid(_))
  val z2 = top.multiply(x1, y1, valid(_))
  val xSum = RegNextWhen(x0 +^ x1, valid(0))
  val ySum = RegNextWhen(y0 +^ y1, valid(0))
  val z1 = middle.multiply(xSum, ySum, age => valid(age + 1))

  val outerSum = RegNextWhen(z0 +^ z2, valid(tiled))
  val cross = RegNextWhen((z1 - outerSum).resize(yBits + 1), valid(tiled + 1))
  val outer = valid.carry(z2 @@ z0, tiled, tiled + 2)

  // x * y = outer + cross * 2^split
  private val overlap = yBits - split
  val lowSum = RegNextWhen(outer(split, overlap bits) +^ cross.resize(overlap), valid(tiled + 2))
  io.low := lowSum.resize(overlap) @@ RegNextWhen(outer.resize(split), valid(tiled + 2))

  val outerHigh = RegNextWhen(outer.above(yBits), valid(tiled + 2))
  val crossHigh = RegNextWhen(cross.above(overlap), valid(tiled + 2))
  io.high := RegNextWhen(outerHigh + crossHigh + lowSum.msb.asUInt, valid(lowLatency))
}
