package scotopic.arithmetic

import spinal.core._

object ModularAdder {
  val latency: Int = 2
}

/** a + b, less p if that is at least p; or a - b, plus p if that is negative. The result keeps the low `width` bits. */
class ModularAdder(width: Int) extends Component {
  val io = new Bundle {
    val valid, subtract = in(Bool())
    val a, b, modulus = in(UInt(width bits))
    val result = out(UInt(width bits))
  }

  /** x + y or x - y, below a bit that is set for a carry or for no borrow. */
  private def addOrSubtract(x: UInt, y: UInt, subtract: Bool): UInt = (x +^ invertedIf(subtract, y)) + subtract.asUInt

  val valid = new Timeline(io.valid, 1)
  val added = RegNext(!io.subtract)
  val raw = RegNextWhen(addOrSubtract(io.a, io.b, io.subtract), valid(0))

  val corrected = addOrSubtract(raw.resize(width), io.modulus, added)
  val outOfRange = Mux(added, raw.msb || corrected.msb, !raw.msb)
  io.result := RegNextWhen(Mux(outOfRange, corrected, raw).resize(width), valid(1))
}
