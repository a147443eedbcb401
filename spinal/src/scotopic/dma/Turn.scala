package scotopic.dma

import spinal.core._

/** Which port is next, in a round of `count`. */
class Turn(count: Int, val passes: Bool) extends Area {
  val port = Reg(UInt(log2Up(count).max(1) bits)).init(0)
  when(passes)(port := Mux(apply(count - 1), U(0), port + 1))

  def apply(index: Int): Bool = port === index

  /** That port's one of these. */
  def of[T <: Data](values: Seq[T]): T = Turn.pick(port, values)
}

object Turn {
  def pick[T <: Data](port: UInt, values: Seq[T]): T =
    values.zipWithIndex.init.foldRight(values.last) { case ((value, index), rest) => Mux(port === index, value, rest) }
}

/** Chooses a row with a [[Turn]] of its own, whose hundreds of loads then slow no handshake. */
class RowSelector(count: Int, rowBits: Int) extends Component {
  val io = new Bundle {
    val passes = in(Bool())
    val rows = in(Vec(Bits(rowBits bits), count))
    val row = out(Bits(rowBits bits))
  }
  io.row := new Turn(count, io.passes).of(io.rows.toSeq)
}

object RowSelector {
  def apply(rows: Seq[Bits], passes: Bool): Bits = if (rows.size == 1) rows.head
  else {
    val selector = new RowSelector(rows.size, rows.head.getWidth).addAttribute("keep_hierarchy", "yes")
    selector.io.passes := passes
    selector.io.rows := Vec(rows)
    selector.io.row
  }
}
