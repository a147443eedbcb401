package scotopic.sequencer

import scotopic.arithmetic.UIntSlices
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** A run of one or more beats in DDR. */
case class Extent() extends Bundle {
  val first = UInt(Dma.beatAddressBits bits)

  /** The number of beats less one, as AXI counts. */
  val more = UInt(Isa.beatIndexBits bits)
}

/** Cuts an extent into bursts that cross no multiple of `boundary` beats. */
class Bursts(boundary: Int) extends Component {
  require(isPow2(boundary) && boundary <= Dma.pageBeats)

  val io = new Bundle {

    /** Only while no burst is on offer. */
    val extent = slave(Flow(Extent()))
    val cancel = in(Bool())
    val burst = master(Stream(Burst()))
  }

  private val offsetBits = log2Up(boundary)
  val valid = RegInit(False)
  val rest = Reg(Extent())
  val moreToBoundary = ~rest.first.resize(offsetBits)
  val isLast = rest.more.above(offsetBits) === 0 && rest.more.resize(offsetBits) <= moreToBoundary

  io.burst.valid := valid
  io.burst.first := rest.first
  io.burst.more := Mux(isLast, rest.more.resize(offsetBits), moreToBoundary).resized
  when(io.burst.fire) {
    rest.first := (rest.first.above(offsetBits) + 1) << offsetBits
    rest.more := rest.more + ~moreToBoundary.resize(Isa.beatIndexBits)
    valid := !isLast
  }
  valid.clearWhen(io.cancel)
  when(io.extent.valid) {
    rest := io.extent.payload
    valid := True
  }
}
