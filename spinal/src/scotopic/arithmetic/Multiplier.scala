package scotopic.arithmetic

import spinal.core._

/** A [[Product]] that leaves in two halves, so that no carry chain is much longer than a word.
  *
  * The low `yBits` bits follow the factors by the plan's latency, and the rest a cycle later.
  */
class Multiplier(plan: Karatsuba)(implicit family: Family) extends Component {
  import plan.{split, xBits, yBits}

  val io = new Bundle {
    val x = in(UInt(xBits bits))
    val y = in(UInt(yBits bits))
    val low = out(UInt(yBits bits))
    val high = out(UInt(xBits bits))
  }

  val halves = new Halves(plan, io.x, io.y)
  import halves.{cross, lowest, outer}

  private val overlap = yBits - split
  val lowSum = RegNext(CarrySelect.add(outer.resize(overlap), cross.resize(overlap)))
  io.low := lowSum.resize(overlap) @@ RegNext(lowest)

  val outerHigh = RegNext(outer.above(overlap))
  val crossHigh = RegNext(cross.above(overlap))
  io.high := RegNext(CarrySelect.wrapping(outerHigh, crossHigh, Some(lowSum.msb)))
}

/** A word times a few bits. The product is there after [[Scaler.latency]], with an adder behind its registers. */
class Scaler(wordBits: Int, scaleBits: Int)(implicit family: Family) extends Component {
  val io = new Bundle {
    val x = in(UInt(scaleBits bits))
    val y = in(UInt(wordBits bits))
    val z = out(UInt(scaleBits + wordBits bits))
  }

  // The word comes from a block RAM, which leaves time for only one DSP.
  io.z := new Tiles(Tiling(scaleBits, wordBits, longest = 1), io.x, io.y).product
}

object Scaler {
  val latency: Int = 1
}
