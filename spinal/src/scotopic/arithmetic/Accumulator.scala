package scotopic.arithmetic

import spinal.core._
import spinal.lib._

/** What to do with one product, and with the sum afterwards. A sum that is neither kept nor shifted is cleared. */
case class AccumulatorStep() extends Bundle {
  val negate, keep, shift = Bool()
}

/** The signed sum T of products, in two halves that run a cycle apart as the multiplier's do.
  *
  * A step comes one cycle before its product's low half. Each half of T follows that half of the product by a cycle.
  * A step that shifts needs the next cycle free, because the low half then waits for the high one.
  *
  * T - P is the complement of ~T + P. The registers hold ~T after a negative step, so the adders only ever add.
  */
class Accumulator(wordBits: Int, lowBits: Int, highBits: Int) extends Component {
  val io = new Bundle {
    val step = slave(Flow(AccumulatorStep()))

    /** The next step starts from zero. */
    val clear = in(Bool())
    val productLow = in(UInt(lowBits bits))
    val productHigh = in(UInt(wordBits bits))
    val low = out(UInt(lowBits bits))
    val high = out(UInt(highBits bits))
  }

  val previous = RegNextWhen(io.step.payload, io.step.valid)
  when(io.clear) {
    previous.keep := False
    previous.shift := False
  }

  val valid = new Timeline(io.step.valid, 2)
  val negate = new Timeline(io.step.negate, 2)
  val keep = new Timeline(previous.keep, 2)
  val shift = new Timeline(previous.shift, 2)
  val flip = new Timeline(io.step.negate ^ (previous.negate && (previous.keep || previous.shift)), 2)

  val low = Reg(UInt(lowBits bits))
  val high = Reg(UInt(highBits bits))
  val carry, lowInverted, highInverted = Reg(Bool())
  val shifted = (high @@ low).above(wordBits).asSInt.resize(lowBits + highBits).asUInt

  private def base(age: Int, kept: UInt, moved: UInt): UInt =
    invertedIf(flip(age), Mux(keep(age), kept, Mux(shift(age), moved, kept.getZero)))

  when(valid(1)) {
    val sum = io.productLow +^ base(1, low, shifted.resize(lowBits))
    low := sum.resized
    carry := sum.msb
    lowInverted := negate(1)
  }
  when(valid(2)) {
    high := io.productHigh.resize(highBits) + base(2, high, shifted.above(lowBits)) + carry.asUInt
    highInverted := negate(2)
  }

  io.low := invertedIf(lowInverted, low)
  io.high := invertedIf(highInverted, high)
}
