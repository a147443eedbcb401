package scotopic.core

import scotopic.arithmetic.Timeline
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** Holds the secret offset of `index`. It reaches only the block RAMs' addresses, whose time does not depend on them.
  * [[Issue]] never sees it, so no stall does either.
  */
class Index(stages: Stages) extends Component {
  val io = new Bundle {
    val issued = slave(Flow(Decoded()))
    val adderTaken = in(Bool())

    /** The lanes of operand a, in its stage. */
    val lanes = in(Vec(UInt(Isa.dataAddressBits bits), Isa.lanes))

    /** No offset outlasts a run. */
    val running = in(Bool())

    /** What to add to the oldest instruction's operands, and to the address that is written in this cycle. */
    val a, b, write = out(UInt(Isa.dataAddressBits bits))
  }
  val taken = new Timeline(io.issued.valid && io.issued.isIndex, stages.operands)
  val lane = taken.carry(io.issued.scale.resize(log2Up(Isa.lanes)), 0, stages.operands)
  val offset = Reg(UInt(Isa.dataAddressBits bits))
  offset := Mux(taken(stages.operands), io.lanes(lane), offset).asBits.andMask(io.running).asUInt

  private def offsetIf(moves: Bool) = offset.asBits.andMask(moves)
  io.a := offsetIf(io.issued.movesA).asUInt
  io.b := offsetIf(io.issued.movesB).asUInt

  /** Plane k holds bit k of each write's offset. */
  val planes = Vec(Reg(Bits(WriteLine.length(stages) bits)), Isa.dataAddressBits)
  for ((plane, bit) <- planes.zip(offsetIf(io.issued.movesDst).asBools))
    plane := WriteLine.advanced(stages, io.adderTaken)(plane, bit, bit)
  io.write := Cat(planes.map(_.msb)).asUInt
}
