package scotopic.arithmetic

import spinal.core._

object ModularAdder {
  val latency: Int = 3
}

/** a + b, less p if that is at least p; or a - b, plus p if that is negative. The result keeps the low `width` bits. */
class ModularAdder(width: Int)(implicit family: Family) extends Component {
  val io = new Bundle {
    val valid, subtract, scrub = in(Bool())
    val a, b, modulus = in(UInt(width bits))
    val result = out(UInt(width bits))
  }

  val valid = new Timeline(io.valid, 2)
  val subtract = new Timeline(io.subtract, 2)

  val a = RegNextWhen(io.a, valid(0))
  val b = RegNextWhen(invertedIf(io.subtract, io.b), valid(0))

  /** The top bit is set for a carry, or for no borrow. */
  val raw = RegNextWhen(CarrySelect.add(a, b, Some(subtract(1))), valid(1))

  val correction = io.modulus ^ LimbMask(!subtract(1), width)
  val corrected = CarrySelect.add(raw.resize(width), correction, Some(!subtract(2)))
  val outOfRange = RegNextWhen(Mux(subtract(2), !raw.msb, raw.msb || corrected.msb), valid(2))

  // The carry has no time left to reach every bit, so the choice follows the registers.
  val either = Vec(Seq(raw, corrected).map(word => RegNextWhen(word.resize(width), valid(2))))
  io.result := Mux(outOfRange, either(1), either(0))

  Seq(a, b, raw).foreach(Scrub(io.scrub, _))
  Scrub(io.scrub, either(0))
  Scrub(io.scrub, either(1), outOfRange)
}
