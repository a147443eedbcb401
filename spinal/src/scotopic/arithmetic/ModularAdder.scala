package scotopic.arithmetic

import spinal.core._

object ModularAdder {
  val latency: Int = 3
}

/** a + b, less p if that is at least p; or a - b, plus p if that is negative. The result keeps the low `width` bits. */
class ModularAdder(width: Int) extends Component {
  val io = new Bundle {
    val valid, subtract = in(Bool())
    val a, b, modulus = in(UInt(width bits))
    val result = out(UInt(width bits))
  }

  val valid = new Timeline(io.valid, 2)
  val subtract = new Timeline(io.subtract, 2)

  val a = RegNextWhen(io.a, valid(0))
  val b = RegNextWhen(invertedIf(io.subtract, io.b), valid(0))

  /** The top bit is set for a carry, or for no borrow. */
  val raw = RegNextWhen((a +^ b) + subtract(1).asUInt, valid(1))

  val correction = io.modulus ^ LimbMask(!subtract(1), width)
  val corrected = (raw.resize(width) +^ correction) + (!subtract(2)).asUInt
  val outOfRange = RegNextWhen(Mux(subtract(2), !raw.msb, raw.msb || corrected.msb), valid(2))

  // The carry has no time left to reach every bit, so the choice follows the registers.
  val either = Vec(Seq(raw, corrected).map(word => RegNextWhen(word.resize(width), valid(2))))
  io.result := Mux(outOfRange, either(1), either(0))
}
